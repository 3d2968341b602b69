/* Tries jumps across a kernel's edge, volatile data and inline assembly. */
#include <aecute.h>

int leave(int n, const int *a)
{
    for (int t = 0; t < 3; t++) {
        AE_KERNEL(leave)
        {
            for (int i = 0; i < n; i++) {
                if (a[i] == 1)
                    return i; /* refused: this return leaves the kernel */
                if (a[i] == 2)
                    goto out; /* refused: this goto leaves the kernel */
            }
            if (a[0])
                break; /* refused: this break leaves the kernel */
            continue;  /* refused: this continue leaves the kernel */
        }
    }
out:
    return -1;
}

void enter(int n, int *a)
{
    int i = 0;
    if (n > 9)
        goto inside;
    AE_KERNEL(enter) /* refused: a goto outside the kernel jumps into it */
    for (; i < n; i++) {
    inside:
        a[i] = 0;
    }
}

void hardware(int n, volatile int *port, int *a)
{
    AE_KERNEL(hardware)
    for (int i = 0; i < n; i++) {
        a[i] = *port;   /* refused: cannot use volatile data */
        __asm__("nop"); /* refused: cannot use inline assembly */
    }
}
