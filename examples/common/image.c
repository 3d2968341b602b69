/* Converts between image files and floating-point pixels. */
#include "image.h"

#include "output.h"

#include <err.h>
#include <math.h>
#include <stb_image.h>
#include <stb_image_write.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* stb_image_write counts the bytes of a picture, and of its compressed form, in an int. */
enum { MOST_PIXELS = 1 << 27 };

static void *allocate(size_t bytes)
{
    void *block = malloc(bytes);
    if (!block)
        errx(EXIT_FAILURE, "not enough memory for the picture");
    return block;
}

size_t image_bytes(const Image *image)
{
    return sizeof(float) * (image->height + 2 * image->margin) * (image->width + 2 * image->margin) * image->channels;
}

Image image_new(int height, int width, int channels, int margin)
{
    Image image = {.height = height, .width = width, .channels = channels, .margin = margin};
    image.values = allocate(image_bytes(&image));
    return image;
}

void image_free(Image *image)
{
    free(image->values);
    free(image->alpha);
}

float *image_pixel(const Image *image, int y, int x)
{
    size_t pixel = (size_t)(y + image->margin) * (image->width + 2 * image->margin) + x + image->margin;
    return image->values + pixel * image->channels;
}

/* stb_image knows formats without a signature too, and would take some broken files for those. */
static FILE *open_png_or_jpeg(const char *path)
{
    FILE *file = fopen(path, "rb");
    char start[4] = {0};
    if (!file || (fread(start, 1, sizeof start, file) < sizeof start && ferror(file)) || fseek(file, 0, SEEK_SET))
        err(EXIT_FAILURE, "%s", path);
    if (memcmp(start, "\x89PNG", 4) != 0 && memcmp(start, "\xff\xd8\xff", 3) != 0)
        errx(EXIT_FAILURE, "%s: not a PNG or JPEG file", path);
    return file;
}

static int nearest_below(int index, int limit)
{
    return index < 0 ? 0 : index < limit ? index : limit - 1;
}

/* `stored` is the number of samples in a pixel, alpha included. */
static Image convert(const stbi_us *samples, int height, int width, int stored, int margin)
{
    const int steps_in_a_level = 65535 / 255;
    Image image = image_new(height, width, stored < 3 ? 1 : 3, margin);
    for (int y = -margin; y < height + margin; y++)
        for (int x = -margin; x < width + margin; x++) {
            const stbi_us *pixel =
                samples + ((size_t)nearest_below(y, height) * width + nearest_below(x, width)) * stored;
            for (int channel = 0; channel < image.channels; channel++)
                image_pixel(&image, y, x)[channel] = (float)pixel[channel] / (float)steps_in_a_level;
        }
    if (stored > image.channels) {
        image.alpha = allocate((size_t)height * width);
        for (size_t i = 0; i < (size_t)height * width; i++)
            image.alpha[i] = (samples[i * stored + image.channels] + steps_in_a_level / 2) / steps_in_a_level;
    }
    return image;
}

Image image_read(const char *path, int margin)
{
    FILE *file = open_png_or_jpeg(path);
    int width, height, stored;
    if (stbi_info_from_file(file, &width, &height, &stored) && (double)width * height > MOST_PIXELS)
        errx(EXIT_FAILURE, "%s: %dx%d is more than the limit of %d pixels", path, width, height, MOST_PIXELS);
    stbi_us *samples = stbi_load_from_file_16(file, &width, &height, &stored, 0);
    fclose(file);
    if (!samples)
        errx(EXIT_FAILURE, "%s: the image is damaged, cut short or of an unsupported kind", path);
    Image image = convert(samples, height, width, stored, margin);
    stbi_image_free(samples);
    return image;
}

static unsigned char nearest_level(float value)
{
    return value > 0 ? value < 255 ? (unsigned char)lroundf(value) : 255 : 0;
}

/* stb_image_write hands over a PNG file in one piece. */
static void save(void *path, void *bytes, int size)
{
    replace_file(path, bytes, size);
}

void image_write(const Image *image, float offset, const char *path)
{
    int stored = image->channels + (image->alpha != NULL);
    unsigned char *samples = allocate((size_t)image->height * image->width * stored), *next = samples;
    for (int y = 0; y < image->height; y++)
        for (int x = 0; x < image->width; x++) {
            for (int channel = 0; channel < image->channels; channel++)
                *next++ = nearest_level(image_pixel(image, y, x)[channel] + offset);
            if (image->alpha)
                *next++ = image->alpha[(size_t)y * image->width + x];
        }
    if (!stbi_write_png_to_func(save, (void *)path, image->width, image->height, stored, samples, 0))
        errx(EXIT_FAILURE, "%s: not enough memory to compress the picture", path);
    free(samples);
}
