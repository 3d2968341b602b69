/* What the PEs run. Values have 16 bits, so two share a wavelet. */
#include "programs.h"

enum { IN, OUT };
static const AeSocket sockets[] = {[IN] = {"in", AE_RECEIVES}, [OUT] = {"out", AE_SENDS}};

static int count_of(const AePe *pe)
{
    return *(const int *)pe->parameters;
}

static void make(AePe *pe)
{
    for (int i = 0; i < count_of(pe); i++) {
        int16_t value = (int16_t)(3 * i - 5);
        ae_charge(pe, AE_INTEGER_MULTIPLY + 2 * AE_SCALAR); /* multiply, subtract, loop step */
        ae_send(pe, 0, AE_I16, &value);
    }
}

static void square(AePe *pe)
{
    int16_t *values = ae_symbol(pe, "values");
    AeBlock all = ae_run(values, (size_t)count_of(pe) * sizeof *values);
    ae_receive_block(pe, IN, AE_I16, all);
    for (int i = 0; i < count_of(pe); i++)
        values[i] = (int16_t)(values[i] * values[i]);
    ae_charge_vector(pe, count_of(pe), AE_WIDTH_SINGLE);
    ae_send_block(pe, OUT, AE_I16, all);
}

static void collect(AePe *pe)
{
    int16_t *values = ae_symbol(pe, "values");
    for (int *received = ae_symbol(pe, "received"); *received < count_of(pe); ++*received) {
        ae_receive(pe, IN, AE_I16, &values[*received]);
        ae_charge(pe, AE_SCALAR); /* loop step */
    }
}

const AeProgram maker = {"make", make, &sockets[OUT], 1};
const AeProgram squarer = {"square", square, sockets, 2};
const AeProgram collector = {"collect", collect, &sockets[IN], 1};
