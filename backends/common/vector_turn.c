/* Where each lane walks along a row of its own, an inner loop works on buffers that hold those rows turned into
 * columns, a piece at a time. */
#include "aecute/ir/walk.h"
#include "aecute/model/array.h"
#include "backends/common/pieces.h"
#include "backends/common/vector_tidy.h"

/* The buffers of a loop stay in the nearest cache. */
enum { MAX_BUFFERS = 6, MAX_SPAN = 8 };
/* How far ahead the rows are fetched. */
enum { PIECES_AHEAD = 2 };

/* The loads and stores that lie a few elements apart in the same rows. */
typedef struct {
    Expr *leader;            /* the first of them; the others' places count from it */
    int64_t lowest, highest; /* in elements */
    int direction;           /* of the loop along the row */
    bool loads;
    Expr *store; /* or NULL */
    Variable *buffer;
} Rows;

typedef struct {
    Ir *ir;
    const VectorUnit *unit;
    int lanes;
    const Stmt *loop;
    GPtrArray *rows;
    Expr *first, *end; /* of a piece of the loop */
} Turner;

/* 1 or -1 if each lane takes the elements of its own row one after another; else 0. */
static int direction_of(const Turner *turner, const Expr *operation, GHashTable *changed)
{
    if (vector_op(operation) != VECTOR_LOAD && vector_op(operation) != VECTOR_STORE)
        return 0;
    const Expr *access = operation->operands[1], *step = access_step(access, turner->loop->variable);
    int bytes = access->type->bytes, vector_bytes = bytes * turner->lanes;
    if (!vector_is_all(operation->operands[0]) || movement_of(turner->unit, operation) != MOVE_BY_LANE || bytes < 4 ||
        vector_bytes < 32 || vector_bytes > turner->unit->bytes || !has_known_address(access, changed) || !step ||
        expr_uses(movement_step(operation), turner->loop->variable))
        return 0;
    return expr_is_integer(step, bytes) - expr_is_integer(step, -bytes);
}

static Rows *rows_holding(const Turner *turner, const Expr *operation, int64_t *distance)
{
    FOR_EACH (Rows, rows, turner->rows)
        if (lie_in_step(rows->leader, operation, distance) && *distance >= rows->highest - MAX_SPAN &&
            *distance <= rows->lowest + MAX_SPAN)
            return rows;
    return NULL;
}

static bool add_operation(const Turner *turner, Expr *operation, int direction)
{
    int64_t distance;
    Rows *rows = rows_holding(turner, operation, &distance);
    if (!rows) {
        g_ptr_array_add(turner->rows, rows = IR_NEW(turner->ir, Rows, operation, .direction = direction));
        distance = 0;
    }
    rows->lowest = MIN(rows->lowest, distance);
    rows->highest = MAX(rows->highest, distance);
    rows->loads |= vector_op(operation) == VECTOR_LOAD;
    if (vector_op(operation) == VECTOR_STORE && rows->store &&
        !expr_equal(rows->store->operands[1], operation->operands[1]))
        return false;
    rows->store = vector_op(operation) == VECTOR_STORE ? operation : rows->store;
    return turner->rows->len <= MAX_BUFFERS;
}

/* The rows whose buffer can serve `expr`, or NULL. */
static const Rows *buffer_for(const Turner *turner, const Expr *expr, int64_t *distance)
{
    VectorOp op = vector_op(expr);
    const Rows *rows = op == VECTOR_LOAD || op == VECTOR_STORE ? rows_holding(turner, expr, distance) : NULL;
    if (!rows || *distance < rows->lowest || *distance > rows->highest)
        return NULL;
    return (op == VECTOR_LOAD ? rows->loads : rows->store && expr_equal(rows->store->operands[1], expr->operands[1]))
               ? rows
               : NULL;
}

/* Whether the loop reaches by another way what `rows` store, or stores what they hold. */
static bool is_disturbed(const Turner *turner, const Rows *rows)
{
    int own = 0, all = 0;
    bool is_stored = false;
    int64_t distance;
    const Expr *access = rows->leader->operands[1];
    FOR_EACH_STMT (stmt, turner->loop->body)
        is_stored |= vector_stored(stmt) && accesses_may_overlap(vector_stored(stmt), access);
    FOR_EACH_EXPR (expr, turner->loop->body) {
        all += expr->kind == EXPR_ACCESS && accesses_may_overlap(expr, access);
        own += buffer_for(turner, expr, &distance) == rows;
    }
    return is_stored && own != all;
}

/* Every turn makes all of those accesses, so the buffers read and write no element that the loop leaves alone. */
static bool find_rows(Turner *turner)
{
    const Stmt *loop = turner->loop;
    if (!loop->canonical || loop->stop || stmt_has_loop(loop->body))
        return false;
    const Expr *turns = expr_collected(loop_trips(loop));
    if (turns->kind == EXPR_INTEGER && turns->integer < turner->lanes)
        return false;
    GHashTable *changed = stmt_changed(turner->ir, loop->body);
    FOR_EACH (Stmt, stmt, loop->body->statements) {
        if (stmt->body || !stmt->value)
            continue;
        FOR_EACH_PART (part, stmt->value) {
            int direction = direction_of(turner, part, changed);
            if (direction && !add_operation(turner, part, direction))
                return false;
        }
    }
    FOR_EACH (Rows, rows, turner->rows)
        if (is_disturbed(turner, rows))
            return false;
    return turner->rows->len;
}

/* The turn of the piece whose elements lie lowest. */
static Expr *lowest_turn(const Turner *turner, const Rows *rows)
{
    return rows->direction > 0 ? turner->first : expr_plus(turner->end, -1);
}

static Expr *in_buffer(const Turner *turner, const Rows *rows, Expr *turn, int64_t distance)
{
    Expr *column =
        expr_multiply(expr_subtract(turn, lowest_turn(turner, rows)), expr_index(turner->ir, rows->direction));
    return buffer_at(rows->buffer,
                     expr_multiply(expr_plus(column, distance - rows->lowest), expr_index(turner->ir, turner->lanes)));
}

static Expr *use_buffer(Expr *expr, void *context)
{
    const Turner *turner = context;
    int64_t distance;
    const Rows *rows = buffer_for(turner, expr, &distance);
    if (!rows)
        return expr;
    Expr *operands[] = {expr->operands[0], in_buffer(turner, rows, expr_variable(turner->loop->variable), distance),
                        expr->operands[2], NULL};
    operands[expr->count - 1] = expr_index(turner->ir, operands[1]->type->bytes);
    return vector_call(vector_op(expr), expr->type, expr->count, operands);
}

/* Moves the elements that lie from `lowest` to `highest` past the leader's in some turn of the piece. */
static void append_turn(const Turner *turner, VectorOp op, const Rows *rows, int64_t lowest, int64_t highest,
                        Stmt *into)
{
    const Expr *access = rows->leader->operands[1];
    Expr *turn = lowest_turn(turner, rows);
    Place place = place_of(expr_replace((Expr *)access, turner->loop->variable, turn));
    place.offset += lowest * access->type->bytes;
    Expr *operands[] = {
        in_buffer(turner, rows, turn, lowest), expr_access(access->type, &place), movement_step(rows->leader),
        expr_plus(expr_subtract(turner->end, turner->first), highest - lowest),
        expr_index(turner->ir, (int64_t)rows->direction * PIECES_AHEAD * TURNED_COLUMNS * access->type->bytes)};
    stmt_append(into, stmt_evaluate(vector_call(op, type_void(turner->ir), G_N_ELEMENTS(operands), operands)));
}

static Stmt *in_pieces(Turner *turner)
{
    Ir *ir = turner->ir;
    const Stmt *loop = turner->loop;
    int64_t length = TURNED_COLUMNS, distance;
    FOR_EACH (Rows, rows, turner->rows)
        length = MIN(length, TURNED_COLUMNS - (rows->highest - rows->lowest));
    Stmt *code = stmt_block(ir);
    Stmt *piece = append_strided_loop(code, turner->first = new_counter(ir, "piece"), loop->value, loop->limit, length);
    turner->end = stmt_let(piece, "piece_end", expr_binary(OP_MIN, expr_plus(turner->first, length), loop->limit));
    FOR_EACH (Rows, rows, turner->rows) {
        const Expr *access = rows->leader->operands[1];
        rows->buffer = append_buffer(piece, "turned", access->type, (int64_t)TURNED_COLUMNS * turner->lanes);
        if (rows->loads)
            append_turn(turner, VECTOR_TURN_IN, rows, rows->lowest, rows->highest, piece);
    }
    stmt_rewrite(loop->body, use_buffer, turner);
    stmt_append(piece, stmt_for(loop->variable, turner->first, turner->end, loop->body));
    FOR_EACH (Rows, rows, turner->rows)
        if (rows->store && lie_in_step(rows->leader, rows->store, &distance))
            append_turn(turner, VECTOR_TURN_OUT, rows, distance, distance, piece);
    return code->statements->pdata[0];
}

void turn_rows(Ir *ir, const VectorUnit *unit, int lanes, Stmt *code)
{
    FOR_EACH_STMT (loop, code) {
        Turner turner = {ir, unit, lanes, loop, ir_list(ir), NULL, NULL};
        if (find_rows(&turner))
            *loop = *in_pieces(&turner);
    }
}

bool turns_rows(const Stmt *code)
{
    FOR_EACH_EXPR (expr, code)
        if (vector_op(expr) == VECTOR_TURN_IN || vector_op(expr) == VECTOR_TURN_OUT)
            return true;
    return false;
}
