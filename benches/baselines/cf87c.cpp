// Interesting Game (Codeforces 87C) baseline: a table of Grundy values, with prefix xors for the runs of piles.
#include <cstdio>
#include <vector>

int main() {
    int n;
    if (std::scanf("%d", &n) != 1) return 2;
    // prefix[i] is the xor of the values of piles 1 to i, and seen[g] the last pile with a move to the value g.
    std::vector<int> prefix(n + 1), seen(1024);
    int fewest = -1;
    for (int pile = 1; pile <= n; ++pile) {
        for (int k = 2; k * (k + 1) / 2 <= pile; ++k) {
            const int rest = pile - k * (k - 1) / 2;
            if (rest % k) continue;
            const int smallest = rest / k;
            const int value = prefix[smallest + k - 1] ^ prefix[smallest - 1];
            seen[value] = pile;
            if (pile == n && value == 0 && fewest < 0) fewest = k;
        }
        int grundy = 0;
        while (seen[grundy] == pile) ++grundy;
        prefix[pile] = prefix[pile - 1] ^ grundy;
    }
    std::printf("%d\n", fewest);
}
