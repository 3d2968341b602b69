/* Joins accesses to the members of one struct. */
#include "aecute/model/members.h"

#include "aecute/ir/describe.h"

#include <string.h>

typedef struct {
    const Expr *access;
    const char *element; /* "body[i]" */
    const char *path;    /* ".position.x", or "" */
} Member;

static Member *member_of(Ir *ir, const Expr *access)
{
    const char *text = describe_expr(access), *bracket = strrchr(text, ']');
    const char *path = bracket && bracket[1] == '.' ? bracket + 1 : "";
    return IR_NEW(ir, Member, access, ir_format(ir, "%.*s", (int)(strlen(text) - strlen(path)), text), path);
}

/* What is left must be small enough to be padding. */
static bool fill_element(const GPtrArray *members, const Member *member)
{
    int64_t bytes = 0, widest = 0;
    FOR_EACH (Member, other, members)
        if (g_str_equal(other->element, member->element)) {
            bytes += other->access->type->bytes;
            widest = MAX(widest, other->access->type->bytes);
        }
    const Layout *layout = member->access->layout;
    return layout->bytes[layout->rank - 1] - bytes < widest;
}

static const char *joined_text(Ir *ir, const GPtrArray *members, const Member *member)
{
    if (!*member->path || fill_element(members, member))
        return member->element;
    int parent = (int)(strrchr(member->path, '.') - member->path);
    FOR_EACH (Member, other, members)
        if (parent && other != member && g_str_equal(other->element, member->element) &&
            strncmp(other->path, member->path, parent + 1) == 0)
            return ir_format(ir, "%s%.*s", member->element, parent, member->path);
    return ir_format(ir, "%s%s", member->element, member->path);
}

GPtrArray *describe_with_members_joined(Ir *ir, const GPtrArray *accesses)
{
    GPtrArray *members = ir_list(ir), *seen = ir_list(ir), *texts = ir_list(ir);
    FOR_EACH (Expr, access, accesses) {
        add_text(seen, describe_expr(access));
        if (seen->len > members->len)
            g_ptr_array_add(members, member_of(ir, access));
    }
    FOR_EACH (Member, member, members)
        add_text(texts, joined_text(ir, members, member));
    return texts;
}
