/* Viterbi decoding of a hidden Markov model by costs, with a first arg-min for each state. */
#include <aecute.h>

#include "../support.h"

enum { STATES = 21, SYMBOLS = 5 };

typedef struct {
    float move[STATES][STATES];
    float emit[STATES][SYMBOLS];
} Model;

static void decode(const Model *model, int length, const uint8_t *seen, float cost[][STATES], int back[][STATES])
{
    AE_KERNEL(viterbi)
    for (int t = 1; t < length; t++)
        for (int s = 0; s < STATES; s++) {
            float best = HUGE_VALF;
            int from = -1;
            for (int p = 0; p < STATES; p++) {
                float candidate = cost[t - 1][p] + model->move[p][s];
                if (candidate < best) {
                    best = candidate;
                    from = p;
                }
            }
            cost[t][s] = best + model->emit[s][seen[t]];
            back[t][s] = from;
        }
}

int main(int argc, char **argv)
{
    size_t length = size_argument(argc, argv, 61);
    Model *model = random_floats(sizeof(Model) / sizeof(float));
    float(*cost)[STATES] = random_floats(length * STATES);
    int(*back)[STATES] = allocate(length, sizeof *back);
    decode(model, length, random_bytes(length, SYMBOLS), cost, back);
    PRINT_ARRAY(cost, length);
    PRINT_ARRAY(back, length);
}
