/* Runs a PE's program. Its clock runs ahead of the network's: what it sends or receives becomes a transfer that is due
 * at the program's own cycle, and only waiting for one gives way to the network. */
#include "pipe.h"

#include <string.h>

static const AeType ANY_TYPE = AE_CONTROL + 1;

static Core *core_of(AePe *pe)
{
    return (Core *)pe;
}

/* After a fault. */
static _Noreturn void halt(Core *core)
{
    for (;;)
        ae_coroutine_yield(core->coroutine);
}

#define FAIL(core, fault, ...) (ae_sim_fault((core)->site->fabric, fault, (core)->site, __VA_ARGS__), halt(core))

static void stall(Core *core, const AeTransfer *transfer, uint64_t until)
{
    uint64_t waited = until > core->pe.cycle ? until - core->pe.cycle : 0;
    if (core->track && waited > 1)
        ae_sim_trace_wait(core, transfer, until);
    core->pe.cycle += waited;
    *(core->serving ? &core->idle : &core->stalled) += waited;
}

static void await(Core *core, AeTransfer *transfer)
{
    if (!transfer->done) {
        AeFabric *fabric = core->site->fabric;
        fabric->latest = core->pe.cycle > fabric->latest ? core->pe.cycle : fabric->latest;
        core->awaited = transfer;
        transfer->is_awaited = true;
        ae_coroutine_yield(core->coroutine);
        core->awaited = NULL;
    }
    stall(core, transfer, transfer->end);
}

/* NULL for an input that no route serves, where a receiver waits for ever. */
static Buffer *queue_of(Core *core, int socket, AeDirection direction)
{
    const Site *site = core->site;
    if (socket < 0 || socket >= site->program->socket_count)
        FAIL(core, AE_FAULT_USAGE, "has no socket %d", socket);
    const AeSocket *declared = &site->program->sockets[socket];
    if (!(declared->direction & direction))
        FAIL(core, AE_FAULT_USAGE, "%s on socket '%s', which is not declared to",
             direction == AE_SENDS ? "sends" : "receives", declared->name);
    if (direction == AE_RECEIVES)
        return core->wires->inputs[socket];
    if (!core->wires->outputs[socket])
        FAIL(core, AE_FAULT_ROUTE, "sends on socket '%s', and no rule there takes color '%s' from the core",
             declared->name, site->fabric->color_names[site->socket_colors[socket]]);
    return core->wires->outputs[socket];
}

/* How many 2D blocks, or with `level` 0 runs, there are. */
static size_t repeats(const AeBlock *block, int level)
{
    size_t count = 1;
    for (; level < block->levels; level++)
        count *= block->counts[level];
    return count;
}

static void start(Core *core, AeTransfer *transfer, int socket, AeDirection direction, AeType type,
                  const AeBlock *block)
{
    Buffer *queue = queue_of(core, socket, direction);
    Task **user = !queue ? NULL : direction == AE_SENDS ? &queue->feeder : &queue->drainer;
    if (user && *user)
        await(core, (AeTransfer *)*user);
    *transfer = (AeTransfer){.task.is_transfer = true,
                             .sends = direction == AE_SENDS,
                             .started = true,
                             .any_type = type == ANY_TYPE,
                             .type = type,
                             .queue = queue,
                             .core = core,
                             .run = block->first,
                             .left = block->bytes * repeats(block, 0),
                             .socket = socket,
                             .block = *block};
    transfer->done = !transfer->left;
    if (queue && queue->pipe)
        stall(core, transfer, queue->pipe->ends[transfer->sends].free);
    if (!user || transfer->done)
        return;
    *user = &transfer->task;
    if (!queue->pipe)
        agenda_add(&core->site->fabric->agenda, &transfer->task, core->pe.cycle, TURN_NEW);
    else if (!ae_pipe_start(queue->pipe, transfer))
        halt(core);
}

/* The cycle in which the wavelet moves is the first of the operation's own. */
static void complete_scalar(Core *core)
{
    await(core, &core->blocking);
    --*(core->serving ? &core->idle : &core->stalled);
    ae_charge(&core->pe, AE_SCALAR - 1);
}

static void move_scalar(Core *core, int socket, AeDirection direction, AeType type, void *value, size_t bytes)
{
    start(core, &core->blocking, socket, direction, type, &(AeBlock){.first = value, .bytes = bytes});
    complete_scalar(core);
}

/* The send that left it has been charged for. */
static void flush_half(Core *core)
{
    if (!core->half.present)
        return;
    core->half.present = false;
    start(core, &core->blocking, core->half.socket, AE_SENDS, core->half.type,
          &(AeBlock){.first = &core->half.bits, .bytes = sizeof core->half.bits});
    await(core, &core->blocking);
}

static size_t value_bytes(Core *core, AeType type)
{
    if (type > AE_F32)
        FAIL(core, AE_FAULT_USAGE, "uses %s as the type of one value", ae_sim_type_name(type));
    return type < AE_I32 ? 2 : 4;
}

/* The pipe through which a value can take the short way, or NULL. */
static Pipe *short_way(const Core *core, Buffer *const *queues, int socket, AeType type)
{
    bool is_plain = type >= AE_I32 && type <= AE_F32 && !core->half.present && !core->track;
    return is_plain && (unsigned)socket < MAX_SOCKETS && queues[socket] ? queues[socket]->pipe : NULL;
}

/* A scalar operation whose wavelet moves at `cycle`. */
static void pass_scalar(Core *core, uint64_t cycle)
{
    core->stalled += cycle - core->pe.cycle;
    core->pe.cycle = cycle + AE_SCALAR;
}

__attribute__((noinline)) static void send_value(Core *core, int socket, AeType type, const void *value)
{
    size_t bytes = value_bytes(core, type);
    uint16_t halves[2] = {core->half.bits};
    if (core->half.present && core->half.socket == socket && core->half.type == type) {
        core->half.present = false;
        memcpy(&halves[1], value, bytes);
        move_scalar(core, socket, AE_SENDS, type, halves, sizeof halves);
        return;
    }
    flush_half(core);
    memcpy(halves, value, bytes);
    if (bytes == AE_WAVELET_BYTES) {
        move_scalar(core, socket, AE_SENDS, type, halves, bytes);
        return;
    }
    core->half.present = true;
    core->half.socket = socket;
    core->half.type = type;
    core->half.bits = halves[0];
    ae_charge(&core->pe, AE_SCALAR);
}

void ae_send(AePe *pe, int socket, AeType type, const void *value)
{
    Core *core = core_of(pe);
    Pipe *pipe = short_way(core, core->wires->outputs, socket, type);
    if (!pipe || pipe->has_transfer || pipe->count == pipe->capacity) {
        send_value(core, socket, type, value);
        return;
    }
    Slot wavelet = {.type = (uint8_t)type, .bytes = AE_WAVELET_BYTES};
    memcpy(&wavelet.bits, value, sizeof wavelet.bits);
    pass_scalar(core, pipe_push(pipe, wavelet, pe->cycle));
}

__attribute__((noinline)) static void receive_value(Core *core, int socket, AeType type, void *value)
{
    flush_half(core);
    move_scalar(core, socket, AE_RECEIVES, type, value, value_bytes(core, type));
}

void ae_receive(AePe *pe, int socket, AeType type, void *value)
{
    Core *core = core_of(pe);
    Pipe *pipe = short_way(core, core->wires->inputs, socket, type);
    const Slot *wavelet = pipe && !pipe->has_transfer && pipe->count ? pipe_first(pipe) : NULL;
    if (!wavelet || wavelet->type != type || wavelet->bytes != AE_WAVELET_BYTES || pipe->ends[RECEIVING].queue->taken) {
        receive_value(core, socket, type, value);
        return;
    }
    memcpy(value, &wavelet->bits, sizeof wavelet->bits);
    uint64_t cycle = pipe_next_cycle(pipe, RECEIVING, pe->cycle);
    pipe_pop(pipe, cycle);
    pass_scalar(core, cycle);
}

void ae_send_control(AePe *pe, int socket, uint32_t bits)
{
    flush_half(core_of(pe));
    move_scalar(core_of(pe), socket, AE_SENDS, AE_CONTROL, &bits, sizeof bits);
}

static AeWavelet next_wavelet(Core *core, int socket, bool serving)
{
    uint32_t bits = 0;
    flush_half(core);
    start(core, &core->blocking, socket, AE_RECEIVES, ANY_TYPE, &(AeBlock){.first = &bits, .bytes = sizeof bits});
    core->serving = serving;
    complete_scalar(core);
    core->serving = false;
    return (AeWavelet){bits, core->blocking.type, (int)core->blocking.block.bytes};
}

AeWavelet ae_receive_wavelet(AePe *pe, int socket)
{
    return next_wavelet(core_of(pe), socket, false);
}

void ae_serve(AePe *pe, int socket, void (*handler)(AePe *pe, AeWavelet wavelet))
{
    for (;;) {
        AeWavelet wavelet = next_wavelet(core_of(pe), socket, true);
        if (handler)
            handler(pe, wavelet);
    }
}

static AeTransfer *start_block(Core *core, AeTransfer *transfer, int socket, AeDirection direction, AeType type,
                               const AeBlock *block)
{
    if (block->levels < 0 || block->levels > AE_BLOCK_LEVELS)
        FAIL(core, AE_FAULT_USAGE, "transfers a block of %d levels: the most is %d", block->levels, AE_BLOCK_LEVELS);
    flush_half(core);
    ae_charge(&core->pe, AE_VECTOR_SETUP * (int64_t)repeats(block, 1));
    start(core, transfer, socket, direction, type, block);
    return transfer;
}

void ae_send_block(AePe *pe, int socket, AeType type, AeBlock block)
{
    Core *core = core_of(pe);
    await(core, start_block(core, &core->blocking, socket, AE_SENDS, type, &block));
}

void ae_receive_block(AePe *pe, int socket, AeType type, AeBlock block)
{
    Core *core = core_of(pe);
    await(core, start_block(core, &core->blocking, socket, AE_RECEIVES, type, &block));
}

static AeTransfer *unused_transfer(Core *core, int socket, AeDirection direction)
{
    for (int i = 0; i < AE_TRANSFERS; i++)
        if (!core->beside[i].started)
            return &core->beside[i];
    (void)queue_of(core, socket, direction);
    FAIL(core, AE_FAULT_EXHAUSTED,
         "starts one transfer too many, on socket '%s' (color '%s'): %d can run beside the core",
         core->site->program->sockets[socket].name, core->site->fabric->color_names[core->site->socket_colors[socket]],
         AE_TRANSFERS);
}

AeTransfer *ae_start_send(AePe *pe, int socket, AeType type, AeBlock block)
{
    return start_block(core_of(pe), unused_transfer(core_of(pe), socket, AE_SENDS), socket, AE_SENDS, type, &block);
}

AeTransfer *ae_start_receive(AePe *pe, int socket, AeType type, AeBlock block)
{
    return start_block(core_of(pe), unused_transfer(core_of(pe), socket, AE_RECEIVES), socket, AE_RECEIVES, type,
                       &block);
}

void ae_wait(AePe *pe, AeTransfer *transfer)
{
    flush_half(core_of(pe));
    if (transfer && transfer->started) {
        await(core_of(pe), transfer);
        transfer->started = false;
    }
}

void *ae_symbol(AePe *pe, const char *symbol)
{
    const Memory *memory = ae_sim_find_symbol(core_of(pe)->site, symbol);
    if (!memory)
        FAIL(core_of(pe), AE_FAULT_USAGE, "has no symbol %s", symbol);
    return memory->data;
}

void *ae_reserve(AePe *pe, size_t bytes)
{
    Site *site = core_of(pe)->site;
    void *memory = ae_sim_reserve(site, &site->allocations, NULL, bytes);
    if (!memory)
        halt(core_of(pe));
    return memory;
}

void ae_release(AePe *pe, void *memory)
{
    Site *site = core_of(pe)->site;
    if (memory)
        ae_sim_release(site, &site->allocations, memory);
}

static void run_program(void *argument)
{
    Core *core = argument;
    core->site->program->main(&core->pe);
    for (int i = 0; i < AE_TRANSFERS; i++)
        ae_wait(&core->pe, &core->beside[i]);
}

static void resume(AeFabric *fabric, Core *core)
{
    enum { STEPS_OF_A_PROGRAM = 1000 };
    bool running = ae_coroutine_resume(core->coroutine);
    fabric->stacks.are_damaged = !ae_coroutine_is_intact(core->coroutine);
    if (fabric->stacks.are_damaged)
        ae_sim_fault(fabric, AE_FAULT_MEMORY, core->site, "has run over the end of its stack of %d bytes", STACK_BYTES);
    if (!running)
        ae_sim_stop(core->site);
    if (fabric->progress.wanted)
        ae_sim_progress_step(fabric, STEPS_OF_A_PROGRAM);
}

/* Programs that never wait all use one core. */
void ae_sim_start(Site *site)
{
    AeFabric *fabric = site->fabric;
    Core *core = site->core =
        fabric->spare_core ? fabric->spare_core : ae_pool_allocate(&fabric->run_pool, sizeof *core);
    fabric->spare_core = NULL;
    *core = (Core){.pe = {0, site->x, site->y, site->parameters},
                   .coroutine = ae_coroutine_new(&fabric->stacks, run_program, core),
                   .wires = site->wires,
                   .site = site,
                   .track = ae_sim_trace_track(site)};
    resume(fabric, core);
}

/* Meanwhile, what the next two need is fetched. */
void ae_sim_resume_next(AeFabric *fabric)
{
    Core *core = fabric->ready, *next = fabric->ready = core->next_ready;
    if (next) {
        ae_coroutine_prefetch(next->coroutine);
        __builtin_prefetch(next->site);
        if (next->next_ready)
            prefetch_lines(next->next_ready, 2);
    } else {
        fabric->last_ready = &fabric->ready;
    }
    resume(fabric, core);
}

void ae_sim_stop(Site *site)
{
    Core *core = site->core;
    if (!core)
        return;
    if (core->track)
        ae_sim_trace_work(core);
    ae_sim_account_core(core);
    ae_coroutine_free(&site->fabric->stacks, core->coroutine);
    ae_sim_release(site, &site->allocations, NULL);
    site->fabric->spare_core = core;
    site->core = NULL;
}
