/* Literals, and the expressions and variables that are as good as literals. */
#include "frontend/lowering.h"
#include "frontend/parse.h"

#include <locale.h>
#include <stdlib.h>
#include <string.h>

Expr *evaluate(const Node *node)
{
    const Type *type = node->type->scalar;
    int64_t integer;
    if (node_integer(node, &integer))
        return expr_integer(type, integer);
    CXEvalResult result = type->kind == TYPE_FLOAT ? clang_Cursor_Evaluate(node->cursor) : NULL;
    if (!result)
        return NULL;
    Expr *real =
        clang_EvalResult_getKind(result) == CXEval_Float ? expr_real(type, clang_EvalResult_getAsDouble(result)) : NULL;
    clang_EvalResult_dispose(result);
    return real;
}

/* libclang evaluates to a double, so a long double is read from its token. */
static long double spelt_value(const Lowering *l, const Node *literal)
{
    CXSourceLocation at = clang_getCursorLocation(literal->cursor);
    CXToken *tokens;
    unsigned count;
    clang_tokenize(l->unit->clang, clang_getRange(at, at), &tokens, &count);
    const char *text = count ? keep_string(clang_getTokenSpelling(l->unit->clang, tokens[0])) : "";
    clang_disposeTokens(l->unit->clang, tokens, count);
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0), previous = uselocale(plain);
    long double value = strtold(text, NULL);
    uselocale(previous);
    freelocale(plain);
    return value;
}

Expr *lower_literal(Lowering *l, const Node *literal)
{
    const Type *type = literal->type->scalar;
    if (literal->kind == CXCursor_ImaginaryLiteral)
        return complex_of(type, zero_of(complex_part_type(type)), lower_value(l, literal->children[0]));
    if (literal->kind == CXCursor_FloatingLiteral && type->bytes > (int)sizeof(double))
        return expr_real(type, spelt_value(l, literal));
    Expr *value = evaluate(literal);
    return value ? value : refuse_expression(l, literal);
}

static bool is_constant_symbol(Symbol *symbol)
{
    if (symbol->constancy == CONSTANCY_UNKNOWN) {
        symbol->constancy = CONSTANCY_VARIABLE; /* if its initialiser mentions it */
        const Node *declaration = symbol->declaration;
        const Node *initializer = declaration ? node_initializer(declaration) : NULL;
        if (!initializer || declaration->type->kind != C_ARITHMETIC || declaration->type->is_volatile)
            return false;
        bool is_settled_local = declaration->parent && c_type_is_integer(declaration->type) && !symbol->last_write &&
                                !symbol->address_taken;
        if ((declaration->type->is_const || is_settled_local) && initializer->kind != CXCursor_InitListExpr &&
            is_constant(initializer))
            symbol->constancy = CONSTANCY_CONSTANT;
    }
    return symbol->constancy == CONSTANCY_CONSTANT;
}

bool is_constant(const Node *node)
{
    if (node->height > MAX_NESTING || node_is_write(node) || node->type->kind == C_POINTER)
        return false;
    switch (node->kind) {
    case CXCursor_DeclRefExpr:
        return node->symbol->cursor.kind == CXCursor_EnumConstantDecl || is_constant_symbol(node->symbol);
    case CXCursor_UnaryExpr:
        return evaluate(node);
    case CXCursor_CallExpr: /* INFINITY and NAN */
        return node_callee(node) && g_str_has_prefix(node_callee(node)->name, "__builtin_") &&
               (node->count == 1 || node_strip(node->children[1])->kind == CXCursor_StringLiteral) && evaluate(node);
    case CXCursor_StmtExpr:
    case CXCursor_ArraySubscriptExpr:
    case CXCursor_MemberRefExpr:
    case CXCursor_CompoundLiteralExpr:
        return false;
    default:
        for (int i = 0; i < node->count; i++)
            if (node_is_expression(node->children[i]) && !is_constant(node->children[i]))
                return false;
        return true;
    }
}

Expr *constant_variable(Lowering *l, Symbol *symbol)
{
    if (!is_constant_symbol(symbol))
        return NULL;
    const Node *initializer = node_initializer(symbol->declaration);
    Expr *value = g_hash_table_lookup(l->outside, initializer);
    if (!value && initializer->type->bytes <= (int)sizeof(double))
        value = evaluate(initializer);
    if (!value) {
        Frame *frame = l->frame;
        l->frame = frame_new(l->ir);
        Stmt *outer = open_block(l);
        value = lower_value(l, initializer);
        value = without_prelude(close_block(l, outer), value);
        l->frame = frame;
    }
    g_hash_table_insert(l->outside, (Node *)initializer, value);
    return value;
}

static void release_array(void *array)
{
    g_array_unref(array);
}

/* clang spells a literal anew: in one piece, with C's letter escapes, and with three octal digits for other bytes. */
const GArray *string_bytes(Ir *ir, const Node *literal)
{
    static const char letters[] = "abfnrtv", meanings[] = "\a\b\f\n\r\t\v";
    GArray *bytes = ir_own(ir, g_array_new(false, false, 1), release_array);
    const char *text = strchr(keep_string(clang_getCursorSpelling(literal->cursor)), '"');
    for (text = text ? text + 1 : "\""; *text != '"'; text++) {
        char byte = *text;
        if (byte == '\\' && g_ascii_isdigit(*++text)) {
            byte = (char)((text[0] - '0') * 64 + (text[1] - '0') * 8 + (text[2] - '0'));
            text += 2;
        } else if (byte == '\\') {
            const char *letter = strchr(letters, *text);
            byte = *(letter ? &meanings[letter - letters] : text);
        }
        g_array_append_val(bytes, byte);
    }
    return bytes;
}
