/* A state machine over each line of text, as a switch with fall-through, and the same text through a table. */
#include <aecute.h>

#include "../support.h"

enum state { BLANK, WORD, NUMBER, QUOTED };
enum { LETTER = 3, DIGIT = 6, QUOTE = 7, END = 15, CLASSES = 16 };

static void count_tokens(int lines, int width, const unsigned char text[lines][width], int *tokens)
{
    AE_KERNEL(count_tokens)
    for (int line = 0; line < lines; line++) {
        enum state state = BLANK;
        int count = 0;
        for (int at = 0; at < width; at++) {
            unsigned char c = text[line][at];
            switch (state) {
            case BLANK:
                if (c > QUOTE)
                    continue;
                state = c <= LETTER ? WORD : c <= DIGIT ? NUMBER : QUOTED;
                count++;
                break;
            case NUMBER:
                if (c <= LETTER)
                    state = WORD;
                /* fall through */
            case WORD:
                if (c == END && at > width / 2)
                    goto finished;
                if (c >= QUOTE)
                    state = BLANK;
                break;
            default:
                state = c == QUOTE ? BLANK : QUOTED;
            }
        }
        count = -count;
    finished:
        tokens[line] = count;
    }
}

static int run_automaton(size_t length, const unsigned char *text, const uint8_t next[][CLASSES], long *accepted)
{
    uint8_t state = 0;

    AE_KERNEL(automaton)
    for (size_t i = 0; i < length; i++) {
        state = next[state][text[i]];
        *accepted += state == 4;
    }
    return state;
}

int main(int argc, char **argv)
{
    size_t lines = size_argument(argc, argv, 69), width = 45;
    void *text = random_bytes(lines * width, CLASSES);
    int *tokens = allocate(lines, sizeof *tokens);
    long accepted = 0;
    count_tokens(lines, width, text, tokens);
    PRINT_ARRAY(tokens, lines);
    int state = run_automaton(lines * width, text, random_bytes((size_t)9 * CLASSES, 9), &accepted);
    printf("state %d accepted %ld\n", state, accepted);
}
