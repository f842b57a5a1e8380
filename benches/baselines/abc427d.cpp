// The Simple Game (AtCoder ABC427 D) baseline: backward DP over the turns, with one pass over the edges for each.
#include <cstdio>
#include <iostream>
#include <string>
#include <utility>
#include <vector>

int main() {
    std::ios::sync_with_stdio(false);
    int cases;
    std::cin >> cases;
    while (cases--) {
        int n, m, k;
        std::string letters;
        std::cin >> n >> m >> k >> letters;
        std::vector<std::pair<int, int>> edges(m);
        for (auto& [from, to] : edges) std::cin >> from >> to;
        // Whether the player to move wins from each vertex. After the last turn, that is Alice.
        std::vector<char> wins(n + 1);
        for (int v = 1; v <= n; ++v) wins[v] = letters[v - 1] == 'A';
        for (int turn = 2 * k; turn--;) {
            std::vector<char> earlier(n + 1);
            for (const auto& [from, to] : edges) earlier[from] |= !wins[to];
            wins = std::move(earlier);
        }
        std::puts(wins[1] ? "Alice" : "Bob");
    }
}
