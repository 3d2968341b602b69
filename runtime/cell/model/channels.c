/* Mailboxes and signal registers. */
#include "machine.h"

#include <string.h>

enum { INBOUND_WORDS = 4, CHANNEL_CYCLES = 6 };

static bool is_register(AeChannel channel)
{
    return channel == AE_CHANNEL_SIGNAL1 || channel == AE_CHANNEL_SIGNAL2;
}

int ae_channel_depth(AeChannel channel)
{
    return channel == AE_CHANNEL_IN_MBOX ? INBOUND_WORDS : 1;
}

static void drop_first(Channel *words)
{
    memmove(words->words, words->words + 1, (size_t)--words->count * sizeof *words->words);
}

/* The second word reaches a register that still holds the first. */
static void combine(Channel *words)
{
    if (words->ors)
        words->words[1].value |= words->words[0].value;
    drop_first(words);
}

static void wake(Spe *spe, AeChannel channel, Cycle cycle)
{
    if (spe->state != SPE_BLOCKED || spe->awaited != channel)
        return;
    spe->state = SPE_READY;
    ae_spe_wait_until(spe, cycle, false);
}

void ae_channel_deliver(Spe *spe, AeChannel channel, unsigned value, Cycle arrival)
{
    Channel *words = &spe->channels[channel];
    if (words->count == MAX_WORDS)
        combine(words);
    int place = words->count++;
    for (; is_register(channel) && place > 0 && words->words[place - 1].arrival > arrival; place--)
        words->words[place] = words->words[place - 1];
    words->words[place].value = value;
    words->words[place].arrival = arrival;
    wake(spe, channel, arrival);
}

unsigned ae_channel_take(Spe *spe, AeChannel channel, Cycle *clock)
{
    Channel *words = &spe->channels[channel];
    if (words->words[0].arrival > *clock)
        *clock = words->words[0].arrival;
    while (is_register(channel) && words->count > 1 && words->words[1].arrival <= *clock)
        combine(words);
    unsigned value = words->words[0].value;
    drop_first(words);
    wake(spe, channel, *clock);
    return value;
}

/* Enters the model, and waits while the channel holds `count` words. */
static Spe *enter_unless(AeChannel channel, int count)
{
    Spe *spe = ae_spe_enter();
    spe->awaited = channel;
    while (spe->channels[channel].count == count)
        ae_spe_suspend(spe, SPE_BLOCKED);
    AE_WORK(0, CHANNEL_CYCLES);
    return spe;
}

unsigned ae_channel_read(AeChannel channel)
{
    Spe *spe = enter_unless(channel, 0);
    return ae_channel_take(spe, channel, &spe->clock);
}

void ae_channel_write(AeChannel channel, unsigned value)
{
    Spe *spe = enter_unless(channel, ae_channel_depth(channel));
    ae_channel_deliver(spe, channel, value, spe->clock + AE_PPE_LATENCY);
}

/* A program that finds nothing may be spinning, so the PPE gets a turn. */
unsigned ae_channel_count(AeChannel channel)
{
    Spe *spe = ae_spe_enter();
    int held = spe->channels[channel].count;
    int count = channel >= AE_CHANNEL_OUT_MBOX ? !held : is_register(channel) ? held > 0 : held;
    if (!count)
        ae_spe_suspend(spe, SPE_POLLING);
    AE_WORK(0, CHANNEL_CYCLES);
    return (unsigned)count;
}
