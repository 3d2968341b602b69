/* The source of a kernel's random choices. */
#include "dice.h"

guint mix(guint a, guint b)
{
    guint64 bits = ((guint64)a << 32 | b) + 0x9e3779b97f4a7c15u;
    for (int round = 0; round < 3; round++)
        bits = (bits ^ bits >> 29) * 0xd1342543de82ef95u;
    return (guint)(bits >> 32);
}

Dice dice_for(const Recipe *recipe)
{
    return (Dice){.recipe = recipe, .parts = {{.key = mix(recipe->seed, recipe->damaged)}}};
}

static guint next_key(Dice *dice)
{
    return mix(dice->parts[dice->depth].key, dice->parts[dice->depth].children++);
}

static bool is_muted(const Dice *dice, guint key)
{
    GHashTable *muted = dice->recipe->muted;
    return dice->parts[dice->depth].muted || (muted && g_hash_table_contains(muted, GUINT_TO_POINTER(key)));
}

bool enter_part(Dice *dice)
{
    guint key = next_key(dice);
    bool muted = is_muted(dice, key);
    dice->depth++;
    g_assert(dice->depth < MAX_PART_DEPTH);
    dice->parts[dice->depth].key = key;
    dice->parts[dice->depth].children = 0;
    dice->parts[dice->depth].muted = muted;
    if (!muted && dice->part_keys)
        g_array_append_val(dice->part_keys, key);
    return !muted;
}

void leave_part(Dice *dice)
{
    dice->depth--;
}

int roll(Dice *dice, int sides)
{
    g_assert(sides > 0);
    guint key = next_key(dice);
    int value = is_muted(dice, key) ? 0 : (int)(key % (guint)sides);
    if (value && dice->roll_keys)
        g_array_append_val(dice->roll_keys, key);
    return value;
}

bool one_in(Dice *dice, int odds)
{
    return roll(dice, odds) == odds - 1;
}

int roll_between(Dice *dice, int low, int high)
{
    int sides = high - low + 1;
    return low + (CLAMP(0, low, high) - low + roll(dice, sides)) % sides;
}
