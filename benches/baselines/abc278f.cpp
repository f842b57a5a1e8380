// Shiritori (AtCoder ABC278 F) baseline: DP over the set of used words and the last of them.
#include <cstdio>
#include <iostream>
#include <string>
#include <vector>

static bool wins[1 << 16][16];

int main() {
    int n;
    std::cin >> n;
    std::vector<std::string> words(n);
    for (auto& word : words) std::cin >> word;
    for (int used = (1 << n) - 1; used > 0; --used) {
        for (int last = 0; last < n; ++last) {
            if (!(used >> last & 1)) continue;
            for (int next = 0; next < n; ++next) {
                if (used >> next & 1 || words[next].front() != words[last].back()) continue;
                if (!wins[used | 1 << next][next]) wins[used][last] = true;
            }
        }
    }
    bool first_wins = false;
    for (int opening = 0; opening < n; ++opening) first_wins |= !wins[1 << opening][opening];
    std::puts(first_wins ? "First" : "Second");
}
