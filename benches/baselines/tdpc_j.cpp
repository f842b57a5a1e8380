// Ball (AtCoder Typical DP Contest J) baseline: DP on a bitmask of what stands, with the misses solved for.
#include <algorithm>
#include <cstdio>

static double throws[1 << 16];

int main() {
    int n, things = 0;
    if (std::scanf("%d", &n) != 1) return 2;
    while (n--) {
        int x;
        if (std::scanf("%d", &x) != 1) return 2;
        things |= 1 << x;
    }
    for (int standing = 1; standing <= things; ++standing) {
        throws[standing] = 1e18;
        for (int aim = 0; aim < 16; ++aim) {
            int hits = 0;
            double after = 0;
            for (int x = std::max(aim - 1, 0); x <= aim + 1; ++x) {
                if (!(standing >> x & 1)) continue;
                ++hits;
                after += throws[standing ^ 1 << x];
            }
            if (hits) throws[standing] = std::min(throws[standing], (3 + after) / hits);
        }
    }
    std::printf("%.6f\n", throws[things]);
}
