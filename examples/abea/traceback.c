/* The traceback: a serial walk for each read. It stays on the host, where `cpu` shares the reads among its threads. */
#include "abea.h"

#include <aecute.h>
#include <math.h>

void abea_trace(int count, const Read reads[count], const float *events, const float *mean, const float *deviation,
                const float *peak, const int *anchors, const unsigned char (*moves)[WIDTH], const End ends[count],
                Pair *pairs, Path paths[count])
{
    AE_KERNEL(traceback)
    for (int r = 0; r < count; r++) {
        Read read = reads[r];
        // NOLINTBEGIN(clang-analyzer-deadcode.DeadStores): only the regions use the last ones
        int last_event = read.first_event + read.events - 1, last_kmer = read.first_base + read.kmers - 1;
        int last_band = read.first_band + band_count(&read) - 1;
        // NOLINTEND(clang-analyzer-deadcode.DeadStores)
        AE_SPACE(r);
        AE_INDEPENDENT();
        AE_READS(events[AE_SPAN(read.first_event, last_event)], mean[AE_SPAN(read.first_base, last_kmer)],
                 deviation[AE_SPAN(read.first_base, last_kmer)], peak[AE_SPAN(read.first_base, last_kmer)],
                 moves[AE_SPAN(read.first_band, last_band)], anchors[AE_SPAN(read.first_band, last_band)]);
        AE_WRITES(pairs[AE_SPAN(read.first_band, last_band)], paths[r]);

        Path path = {0};
        int event = ends[r].score > -INFINITY ? ends[r].event : -1, kmer = read.kmers - 1, skips = 0;
        while (event >= 0 && kmer >= 0) {
            pairs[last_band - path.pairs++] = (Pair){event, kmer};
            int k = read.first_base + kmer, band = read.first_band + event + kmer + 2;
            path.emissions += emission(events[read.first_event + event], mean[k], deviation[k], peak[k]);
            int move = moves[band][kmer - anchors[band]];
            event -= move != SKIP;
            kmer -= move != STAY;
            skips = move == SKIP ? skips + 1 : 0;
            if (skips > path.longest_skip)
                path.longest_skip = skips;
        }
        paths[r] = path;
    }
}
