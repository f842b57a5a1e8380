// Bloxorz I (POJ 3322) baseline: breadth-first search on the box's top left cell and the way that it lies.
#include <cstdio>
#include <cstring>
#include <queue>

enum Pose { UPRIGHT, ACROSS, DOWN };

struct Box {
    int r, c;
    Pose pose;
};

// For each pose, what the four rolls add to the cell, and the new pose.
static const Box rolls[3][4] = {
    {{-2, 0, DOWN}, {1, 0, DOWN}, {0, -2, ACROSS}, {0, 1, ACROSS}},
    {{-1, 0, ACROSS}, {1, 0, ACROSS}, {0, -1, UPRIGHT}, {0, 2, UPRIGHT}},
    {{-1, 0, UPRIGHT}, {2, 0, UPRIGHT}, {0, -1, DOWN}, {0, 1, DOWN}},
};

static int rows, columns, distance[500][500][3];
static char plane[500][501];

static bool solid(int r, int c) { return r >= 0 && r < rows && c >= 0 && c < columns && plane[r][c] != '#'; }

static bool rests(Box box) {
    if (!solid(box.r, box.c)) return false;
    if (box.pose == UPRIGHT) return plane[box.r][box.c] != 'E';
    return box.pose == ACROSS ? solid(box.r, box.c + 1) : solid(box.r + 1, box.c);
}

// The plane's border is all holes, so an X has neighbours.
static Box start() {
    for (int r = 0; r < rows; ++r) {
        for (int c = 0; c < columns; ++c) {
            if (plane[r][c] != 'X') continue;
            return {r, c, plane[r][c + 1] == 'X' ? ACROSS : plane[r + 1][c] == 'X' ? DOWN : UPRIGHT};
        }
    }
    return {};
}

static int fewest_rolls(Box from) {
    std::memset(distance, -1, sizeof distance);
    distance[from.r][from.c][from.pose] = 0;
    std::queue<Box> queue;
    for (queue.push(from); !queue.empty(); queue.pop()) {
        const auto [r, c, pose] = queue.front();
        if (pose == UPRIGHT && plane[r][c] == 'O') return distance[r][c][pose];
        for (const Box& roll : rolls[pose]) {
            const Box next{r + roll.r, c + roll.c, roll.pose};
            if (!rests(next) || distance[next.r][next.c][next.pose] >= 0) continue;
            distance[next.r][next.c][next.pose] = distance[r][c][pose] + 1;
            queue.push(next);
        }
    }
    return -1;
}

int main() {
    while (std::scanf("%d %d", &rows, &columns) == 2 && rows) {
        for (int r = 0; r < rows; ++r)
            if (std::scanf("%500s", plane[r]) != 1) return 2;
        const int fewest = fewest_rolls(start());
        if (fewest < 0) std::puts("Impossible");
        else std::printf("%d\n", fewest);
    }
}
