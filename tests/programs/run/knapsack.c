/* The 0/1 knapsack twice: with a full table, and with one row that is updated from the top down. */
#include <aecute.h>

#include "../support.h"

struct item {
    int weight, value;
};

static void with_table(int n, int capacity, const struct item items[n], int best[n + 1][capacity + 1])
{
    AE_KERNEL(knapsack_table)
    for (int i = 1; i <= n; i++)
        for (int c = 0; c <= capacity; c++) {
            best[i][c] = best[i - 1][c];
            if (items[i - 1].weight <= c && best[i - 1][c - items[i - 1].weight] + items[i - 1].value > best[i][c])
                best[i][c] = best[i - 1][c - items[i - 1].weight] + items[i - 1].value;
        }
}

static void with_row(int n, int capacity, const struct item *items, int *best)
{
    AE_KERNEL(knapsack_row)
    for (int i = 0; i < n; i++) {
        struct item item = items[i];
        for (int c = capacity; c >= item.weight; c--)
            if (best[c - item.weight] + item.value > best[c])
                best[c] = best[c - item.weight] + item.value;
    }
}

int main(int argc, char **argv)
{
    size_t n = size_argument(argc, argv, 31), capacity = 5 * n + 3;
    struct item *items = random_ints(2 * n, 30);
    int *table = allocate((n + 1) * (capacity + 1), sizeof *table), *row = allocate(capacity + 1, sizeof *row);
    with_table(n, capacity, items, (void *)table);
    with_row(n, capacity, items, row);
    PRINT_ARRAY(table, (n + 1) * (capacity + 1));
    PRINT_ARRAY(row, capacity + 1);
}
