/* Which bytes of the user's file a kernel, its loops and its annotations occupy. */
#include "frontend/kernel_text.h"

#include "frontend/parse.h"

#include <string.h>

typedef struct {
    CXTranslationUnit clang;
    CXFile file;
    const SourceFile *source;
} Text;

typedef struct {
    size_t begin, end;
    char punctuation; /* 0 for any other token, and at the end of the file */
    bool is_name;
} Token;

static Text text_of(const Unit *unit)
{
    return (Text){unit->clang, clang_getFile(unit->clang, unit->file->path), unit->file};
}

/* For anything that a macro made, where the outermost macro's name stands. SIZE_MAX in another file. */
static size_t offset_of(const Text *text, CXSourceLocation location)
{
    CXFile file;
    unsigned offset;
    clang_getExpansionLocation(location, &file, NULL, NULL, &offset);
    return clang_File_isEqual(file, text->file) ? offset : SIZE_MAX;
}

static size_t start_of(const Text *text, const Node *node)
{
    return offset_of(text, clang_getRangeStart(clang_getCursorExtent(node->cursor)));
}

/* The first that begins at `offset` or later and is not a comment. */
static Token token_from(const Text *text, size_t offset)
{
    Token token = {offset, offset, 0, false};
    for (bool is_comment = true; is_comment && token.end < text->source->length;) {
        CXSourceLocation at = clang_getLocationForOffset(text->clang, text->file, (unsigned)token.end);
        CXToken *tokens;
        unsigned count;
        clang_tokenize(text->clang, clang_getRange(at, at), &tokens, &count);
        if (!count)
            break;
        CXSourceRange extent = clang_getTokenExtent(text->clang, tokens[0]);
        token = (Token){offset_of(text, clang_getRangeStart(extent)), offset_of(text, clang_getRangeEnd(extent)), 0,
                        clang_getTokenKind(tokens[0]) == CXToken_Identifier};
        is_comment = clang_getTokenKind(tokens[0]) == CXToken_Comment;
        if (clang_getTokenKind(tokens[0]) == CXToken_Punctuation)
            token.punctuation = text->source->text[token.end - 1];
        clang_disposeTokens(text->clang, tokens, count);
    }
    return token;
}

static size_t end_of_macro(const Text *text, size_t name)
{
    size_t end = token_from(text, name).end;
    for (int depth = 0;;) {
        Token token = token_from(text, end);
        if (token.end == end || (!depth && token.punctuation != '('))
            return end;
        depth += (token.punctuation == '(') - (token.punctuation == ')');
        end = token.end;
    }
}

/* An extent that ends in a macro's body ends after the macro, but one that ends in an argument stays inside it. */
static size_t end_of(const Text *text, const Node *node)
{
    CXSourceLocation location = clang_getRangeEnd(clang_getCursorExtent(node->cursor));
    size_t end = offset_of(text, location);
    CXFile spelt_in;
    unsigned spelt_at;
    clang_getSpellingLocation(location, &spelt_in, NULL, NULL, &spelt_at);
    bool is_plain = clang_File_isEqual(spelt_in, text->file) && spelt_at == end;
    return is_plain || end == SIZE_MAX ? end : end_of_macro(text, end);
}

/* clang leaves the semicolon out of most statements that end with one. */
static bool lacks_semicolon(const Node *statement)
{
    switch (statement->kind) {
    case CXCursor_CompoundStmt:
    case CXCursor_NullStmt:
    case CXCursor_DeclStmt:
        return false;
    case CXCursor_IfStmt:
    case CXCursor_ForStmt:
    case CXCursor_WhileStmt:
    case CXCursor_SwitchStmt:
    case CXCursor_CaseStmt:
    case CXCursor_DefaultStmt:
    case CXCursor_LabelStmt:
    case CXCursor_UnexposedStmt:
        return !statement->count || lacks_semicolon(node_last_child(statement));
    default:
        return true;
    }
}

/* Where the code after the kernel begins: the next statement, or the brace that closes the block. */
static size_t start_of_sequel(const Unit *unit, const Text *text, const Node *node)
{
    const Node *block = node->parent;
    while (block->kind != CXCursor_CompoundStmt)
        block = block->parent;
    return node->last < block->last ? start_of(text, unit->nodes->pdata[node->last + 1]) : end_of(text, block) - 1;
}

/* The semicolon is the next token, or comes after directives, or is made by a macro: the next, or the one before. */
static size_t end_of_semicolon(const Text *text, size_t end, size_t sequel)
{
    Token next = token_from(text, end);
    if (next.is_name && next.begin < sequel)
        return end_of_macro(text, next.begin);
    if (next.punctuation == '#')
        while (next.punctuation != ';' && next.end < MIN(sequel, text->source->length) && next.end > next.begin)
            next = token_from(text, next.end);
    return next.punctuation == ';' && next.begin < sequel ? next.end : end;
}

/* Whether a macro that makes the kernel's first token also makes some of the code before it. */
static bool shares_start(const Unit *unit, const Text *text, const Node *node, size_t begin)
{
    return start_of(text, unit->nodes->pdata[node->order - 1]) == begin || start_of(text, node->parent) == begin;
}

bool find_kernel_text(const Unit *unit, const Node *node, Kernel *kernel, Diagnostics *diagnostics)
{
    Text text = text_of(unit);
    kernel->begin = start_of(&text, node);
    kernel->end = end_of(&text, node);
    if (kernel->begin == SIZE_MAX || kernel->end == SIZE_MAX) {
        diagnostics_error(diagnostics, kernel->at,
                          "kernel '%s' is in an included file, which cannot be rewritten; move it to '%s', or put "
                          "AE_KERNEL there on a call of this function",
                          kernel->name, unit->file->path);
        return false;
    }
    size_t sequel = start_of_sequel(unit, &text, node);
    if (!shares_start(unit, &text, node, kernel->begin) && sequel >= kernel->end) {
        if (lacks_semicolon(node))
            kernel->end = end_of_semicolon(&text, kernel->end, sequel);
        return true;
    }
    diagnostics_error(diagnostics, kernel->at,
                      "kernel '%s' is made by a macro that also makes the code around it; write AE_KERNEL outside the "
                      "macro, for example on a call of the function that it defines",
                      kernel->name);
    return false;
}

const char *annotation_spelling(const Unit *unit, const Node *call)
{
    Text text = text_of(unit);
    size_t begin = start_of(&text, call), end = end_of(&text, call);
    if (begin >= end || end == SIZE_MAX)
        return NULL;
    GString *spelling = g_string_new(NULL);
    for (const char *c = unit->file->text + begin; c < unit->file->text + end; c++)
        if (!g_ascii_isspace(*c))
            g_string_append_c(spelling, *c);
        else if (!g_ascii_isspace(c[-1]))
            g_string_append_c(spelling, ' ');
    return ir_own_string(unit->ir, spelling);
}

typedef struct {
    LoopText text;
    const Node *top; /* its last annotation, or else its body */
    GHashTable *captured;
} LoopScope;

static bool loop_sees(const LoopText *loop, const char *name)
{
    const LoopScope *scope = (const LoopScope *)loop;
    name = g_intern_string(name);
    bool seen = false;
    GHashTableIter captures;
    g_hash_table_iter_init(&captures, scope->captured);
    for (void *symbol; g_hash_table_iter_next(&captures, NULL, &symbol);)
        if (symbol && ((const Symbol *)symbol)->name == name && !(seen = symbol_is_visible(symbol, scope->top)))
            return false;
    const GPtrArray *locals = g_hash_table_lookup(scope->top->function->locals, name);
    for (guint i = 0; locals && !seen && i < locals->len; i++)
        seen = symbol_is_visible(((const Node *)locals->pdata[i])->symbol, scope->top);
    return seen;
}

/* The end of `for (...)` or `while (...)`, if that is spelt out at `begin`; else SIZE_MAX. */
static size_t end_of_header(const Text *text, size_t begin)
{
    Token keyword = token_from(text, begin);
    return keyword.is_name || token_from(text, keyword.end).punctuation != '(' ? SIZE_MAX : end_of_macro(text, begin);
}

static size_t end_of_statement(const Unit *unit, const Text *text, const Node *statement)
{
    size_t end = end_of(text, statement), sequel = start_of_sequel(unit, text, statement);
    if (end == SIZE_MAX || sequel < end)
        return SIZE_MAX;
    return lacks_semicolon(statement) ? end_of_semicolon(text, end, sequel) : end;
}

static bool find_loop_bytes(const Unit *unit, const Node *node, LoopScope *scope)
{
    Text text = text_of(unit);
    LoopText *loop = &scope->text;
    const Node *body = node_loop_body(node);
    loop->begin = start_of(&text, node);
    loop->body_begin = start_of(&text, body);
    if (loop->begin >= loop->body_begin || loop->body_begin == SIZE_MAX)
        return false;
    loop->header_end = end_of_header(&text, loop->begin);
    loop->body_end = end_of_statement(unit, &text, body);
    loop->braced = body->kind == CXCursor_CompoundStmt && unit->file->text[loop->body_begin] == '{';
    loop->annotations_end = scope->top == body ? loop->body_begin + 1 : end_of_statement(unit, &text, scope->top);
    if (loop->braced)
        return loop->annotations_end < loop->body_end && loop->body_end != SIZE_MAX;
    /* A brace must not be left on one side of an #if. */
    return scope->top == body && loop->header_end <= loop->body_begin && loop->body_end != SIZE_MAX &&
           !memchr(unit->file->text + loop->header_end, '#', loop->body_end - loop->header_end);
}

const LoopText *loop_text(const Unit *unit, const Node *node, bool is_own, GHashTable *captured)
{
    const Node *body = node_loop_body(node);
    LoopScope *scope = IR_NEW(unit->ir, LoopScope, {.sees = loop_sees}, body, captured);
    for (int i = 0; body->kind == CXCursor_CompoundStmt && i < body->count; i++)
        if (node_marker(body->children[i]))
            scope->top = body->children[i];
    scope->text.editable = is_own && find_loop_bytes(unit, node, scope);
    return &scope->text;
}
