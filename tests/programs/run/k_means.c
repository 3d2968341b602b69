/* Lloyd's k-means: a do-while around an arg-min for each point and sums scattered by label. */
#include <aecute.h>

#include "../support.h"

enum { DIMENSIONS = 3, CLUSTERS = 6 };

static float squared_distance(const float a[DIMENSIONS], const float b[DIMENSIONS])
{
    float sum = 0;
    for (int d = 0; d < DIMENSIONS; d++)
        sum += (a[d] - b[d]) * (a[d] - b[d]);
    return sum;
}

static int cluster(int n, float points[][DIMENSIONS], float centres[CLUSTERS][DIMENSIONS], int *label)
{
    int rounds = 0, moved;

    AE_KERNEL(k_means)
    do {
        float sums[CLUSTERS][DIMENSIONS] = {{0}};
        int members[CLUSTERS] = {0};
        moved = 0;
        for (int i = 0; i < n; i++) {
            int nearest = 0;
            float least = INFINITY;
            for (int c = 0; c < CLUSTERS; c++) {
                float distance = squared_distance(points[i], centres[c]);
                if (distance < least)
                    least = distance, nearest = c;
            }
            moved += nearest != label[i];
            label[i] = nearest;
        }
        for (int i = 0; i < n; i++) {
            members[label[i]]++;
            for (int d = 0; d < DIMENSIONS; d++)
                sums[label[i]][d] += points[i][d];
        }
        for (int c = 0; c < CLUSTERS; c++) {
            if (members[c] == 0)
                continue;
            for (int d = 0; d < DIMENSIONS; d++)
                centres[c][d] = sums[c][d] / members[c];
        }
    } while (moved && ++rounds < 12);
    return rounds;
}

int main(int argc, char **argv)
{
    int n = size_argument(argc, argv, 403), *label = allocate(n, sizeof *label);
    float(*points)[DIMENSIONS] = random_floats((size_t)n * DIMENSIONS);
    float(*centres)[DIMENSIONS] = random_floats((size_t)CLUSTERS * DIMENSIONS);
    printf("rounds %d\n", cluster(n, points, centres, label));
    PRINT_ARRAY(label, n);
    PRINT_ARRAY(centres, CLUSTERS);
}
