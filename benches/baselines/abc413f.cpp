// No Passage (AtCoder ABC413 F) baseline: retrograde analysis, in which a cell is won once two of its neighbours are.
#include <cstdio>
#include <queue>
#include <utility>
#include <vector>

static const int steps[4][2] = {{-1, 0}, {1, 0}, {0, -1}, {0, 1}};

int main() {
    int h, w, k;
    if (std::scanf("%d %d %d", &h, &w, &k) != 3) return 2;
    std::vector moves(h, std::vector<int>(w, -1));
    std::vector won_neighbours(h, std::vector<char>(w));
    std::queue<std::pair<int, int>> queue;
    while (k--) {
        int r, c;
        if (std::scanf("%d %d", &r, &c) != 2) return 2;
        moves[r - 1][c - 1] = 0;
        queue.emplace(r - 1, c - 1);
    }
    long long total = 0;
    for (; !queue.empty(); queue.pop()) {
        const auto [r, c] = queue.front();
        total += moves[r][c];
        for (const auto [dr, dc] : steps) {
            const int y = r + dr, x = c + dc;
            if (y < 0 || y >= h || x < 0 || x >= w || moves[y][x] >= 0) continue;
            if (++won_neighbours[y][x] == 2) {
                moves[y][x] = moves[r][c] + 1;
                queue.emplace(y, x);
            }
        }
    }
    std::printf("%lld\n", total);
}
