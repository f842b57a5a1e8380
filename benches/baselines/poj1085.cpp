// Triangle War (POJ 1085) baseline: memoised search on a bitmask of the drawn lines, with one table for all the games.
#include <algorithm>
#include <cstdio>
#include <vector>

constexpr int LINES = 18, ALL = (1 << LINES) - 1, UNKNOWN = -100;

static const int corners[9][3] = {{1, 2, 3}, {2, 4, 5}, {2, 3, 5}, {3, 5, 6}, {4, 7, 8},
                                  {4, 5, 8}, {5, 8, 9}, {5, 6, 9}, {6, 9, 10}};
static int line_between[11][11], triangles[9];
static std::vector<int> known(ALL + 1, UNKNOWN);

static int completed(int drawn, int line) {
    int count = 0;
    for (const int sides : triangles) count += (sides & ~drawn) == line;
    return count;
}

// How many more of the open triangles the player to move gets than the other.
static int margin(int drawn) {
    if (drawn == ALL) return 0;
    int& best = known[drawn];
    if (best != UNKNOWN) return best;
    for (int line = 1; line <= ALL; line <<= 1) {
        if (drawn & line) continue;
        const int gained = completed(drawn, line), rest = margin(drawn | line);
        best = std::max(best, gained ? gained + rest : -rest);
    }
    return best;
}

int main() {
    for (int t = 0, lines = 0; t < 9; ++t) {
        const auto [a, b, c] = corners[t];
        for (int* line : {&line_between[a][b], &line_between[a][c], &line_between[b][c]}) {
            if (!*line) *line = 1 << lines++;
            triangles[t] |= *line;
        }
    }
    int games;
    if (std::scanf("%d", &games) != 1) return 2;
    for (int game = 1; game <= games; ++game) {
        // `lead` is A's, and `sign` is 1 when A is to move.
        int moves, drawn = 0, lead = 0, sign = 1;
        if (std::scanf("%d", &moves) != 1) return 2;
        while (moves--) {
            int i, j;
            if (std::scanf("%d %d", &i, &j) != 2) return 2;
            const int gained = completed(drawn, line_between[i][j]);
            drawn |= line_between[i][j];
            lead += sign * gained;
            if (!gained) sign = -sign;
        }
        std::printf("Game %d: %c wins.\n", game, lead + sign * margin(drawn) > 0 ? 'A' : 'B');
    }
}
