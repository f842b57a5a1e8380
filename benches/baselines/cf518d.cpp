// Ilya and Escalator (Codeforces 518D) baseline: forward DP on the chance of each number of riders at each second.
#include <cstdio>

static double chance[2001][2001];

int main() {
    int n, t;
    double p;
    if (std::scanf("%d %lf %d", &n, &p, &t) != 3) return 2;
    chance[0][0] = 1;
    for (int second = 0; second < t; ++second) {
        for (int riders = 0; riders < n; ++riders) {
            chance[second + 1][riders + 1] += chance[second][riders] * p;
            chance[second + 1][riders] += chance[second][riders] * (1 - p);
        }
        chance[second + 1][n] += chance[second][n];
    }
    double expected = 0;
    for (int riders = 0; riders <= n; ++riders) expected += riders * chance[t][riders];
    std::printf("%.6f\n", expected);
}
