// Go Stone Puzzle (AtCoder ABC361 D) baseline: breadth-first search on strings, with a hash map of distances.
#include <cstdio>
#include <iostream>
#include <queue>
#include <string>
#include <unordered_map>
#include <utility>

int main() {
    int n;
    std::string source, target;
    std::cin >> n >> source >> target;
    source += "..";
    target += "..";
    std::unordered_map<std::string, int> distance{{source, 0}};
    std::queue<std::string> queue;
    for (queue.push(source); !queue.empty(); queue.pop()) {
        const std::string row = queue.front();
        const int moves = distance[row];
        if (row == target) {
            std::printf("%d\n", moves);
            return 0;
        }
        const auto gap = row.find('.');
        for (int x = 0; x <= n; ++x) {
            if (row[x] == '.' || row[x + 1] == '.') continue;
            std::string next = row;
            std::swap(next[x], next[gap]);
            std::swap(next[x + 1], next[gap + 1]);
            if (distance.try_emplace(next, moves + 1).second) queue.push(next);
        }
    }
    std::puts("-1");
}
