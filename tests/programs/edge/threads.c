/* Tries one kernel from several threads at once, each of which owns every fourth element of the same array. */
#include <aecute.h>
#include <pthread.h>

#include "../support.h"

enum { THREADS = 4, N = 3001 };

static unsigned shared[N * THREADS];
static int rounds;

static unsigned stir(int n, unsigned *mine)
{
    unsigned sum = 0;
    AE_KERNEL(stir)
    for (int i = 0; i < n; i++) {
        mine[THREADS * i] = mine[THREADS * i] * 5 + (unsigned)i;
        sum += mine[THREADS * i];
    }
    return sum;
}

static void *work(void *first)
{
    unsigned *mine = first;
    for (int round = 0; round < rounds; round++) {
        unsigned sum = stir(N, mine);
        mine[0] += sum;
    }
    return NULL;
}

int main(int argc, char **argv)
{
    rounds = size_argument(argc, argv, 120) / 3;
    pthread_t threads[THREADS];
    for (int t = 0; t < THREADS; t++) {
        shared[t] = (unsigned)t;
        if (pthread_create(&threads[t], NULL, work, &shared[t]) != 0)
            abort();
    }
    for (int t = 0; t < THREADS; t++)
        pthread_join(threads[t], NULL);
    PRINT_ARRAY(shared, N * THREADS);
}
