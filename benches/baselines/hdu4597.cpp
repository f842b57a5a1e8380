// Play Game (HDU 4597) baseline: memoised search on the interval that is left of each pile.
#include <algorithm>
#include <cstdio>
#include <cstring>

static int a[20], b[20], known[21][21][21][21];

// What the player to move gets from a[i..j) and b[k..l), which add up to `total`.
static int best(int i, int j, int k, int l, int total) {
    int& result = known[i][j][k][l];
    if (result >= 0) return result;
    result = 0;
    if (i < j) {
        result = std::max(result, total - best(i + 1, j, k, l, total - a[i]));
        result = std::max(result, total - best(i, j - 1, k, l, total - a[j - 1]));
    }
    if (k < l) {
        result = std::max(result, total - best(i, j, k + 1, l, total - b[k]));
        result = std::max(result, total - best(i, j, k, l - 1, total - b[l - 1]));
    }
    return result;
}

int main() {
    int cases;
    if (std::scanf("%d", &cases) != 1) return 2;
    while (cases--) {
        int n, total = 0;
        if (std::scanf("%d", &n) != 1) return 2;
        for (int* pile : {a, b}) {
            for (int i = 0; i < n; ++i) {
                if (std::scanf("%d", &pile[i]) != 1) return 2;
                total += pile[i];
            }
        }
        std::memset(known, -1, sizeof known);
        std::printf("%d\n", best(0, n, 0, n, total));
    }
}
