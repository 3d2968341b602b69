/* Tries arg-min and arg-max over truth values, which vector lanes hold as 0 and -1. */
#include <aecute.h>
#include <stdio.h>

enum { N = 700 };

static void search(int n, const int *a)
{
    _Bool least = 1, greatest = 0;
    int least_at = -1, greatest_at = -1;
    AE_KERNEL(truth_records)
    for (int i = 0; i < n; i++) {
        _Bool odd = a[i] & 1;
        if (odd < least) {
            least = odd;
            least_at = i;
        }
        if (odd > greatest) {
            greatest = odd;
            greatest_at = i;
        }
    }
    printf("%d %d %d %d\n", least, least_at, greatest, greatest_at);
}

int main(void)
{
    static int a[N];
    for (int usual = 0; usual < 2; usual++)
        for (int rare = 0; rare < N; rare += 37) {
            for (int i = 0; i < N; i++)
                a[i] = i == rare ? !usual : usual;
            search(N, a);
        }
    return 0;
}
