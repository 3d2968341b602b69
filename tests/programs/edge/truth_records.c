/* Tries arg-min, arg-max and stores of truth values, which vector lanes hold as 0 and -1. */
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
    _Bool same[N];
    AE_KERNEL(truth_stores)
    for (int i = 0; i < n; i++)
        same[i] = least_at < greatest_at;
    printf("%d %d %d %d %d\n", least, least_at, greatest, greatest_at, same[0] + same[n / 2] + same[n - 1]);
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
