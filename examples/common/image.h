/* Pictures in memory and in files. Each function stops the program with a message if it cannot do its job. */
#ifndef IMAGE_H
#define IMAGE_H

#include <stddef.h>

typedef struct {
    int height, width;
    int channels;         /* 1 for grey, 3 for colour */
    int margin;           /* `values` has this many more pixels beyond each edge. */
    float *values;        /* From 0 to 255. */
    unsigned char *alpha; /* One for each pixel of the picture, or null if it is opaque. */
} Image;

/* An opaque picture whose values are not yet set. */
Image image_new(int height, int width, int channels, int margin);
void image_free(Image *image);

/* The size of `values`. */
size_t image_bytes(const Image *image);

/* The channels of a pixel, which may lie in the margin. */
float *image_pixel(const Image *image, int y, int x);

/* Reads a PNG or JPEG file. The margin repeats the nearest pixel of the picture. */
Image image_read(const char *path, int margin);

/* Writes an 8-bit PNG file, after adding the offset to each value. */
void image_write(const Image *image, float offset, const char *path);

#endif
