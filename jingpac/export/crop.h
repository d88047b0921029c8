/* Cropping and scaling, step for step as in Python. */
typedef struct {
    const uint8_t *pixels;
    long height, width, top, bottom;
    unsigned threshold;
    int light;
} $_image;

static inline int $_ink(const $_image *image, long y, long x) {
    if (y < 0 || x < 0 || y >= image->height || x >= image->width) return 0;
    return (image->pixels[y * image->width + x] > image->threshold) == image->light;
}

/* The ink in one row, or in one column between top and bottom, that has at least two inked neighbours. */
static inline long $_profile(const $_image *image, int is_column, long line) {
    long mass = 0;
    for (long i = is_column ? image->top : 0; i < (is_column ? image->bottom : image->width); i++) {
        long y = is_column ? i : line, x = is_column ? line : i;
        int around = 0;
        if (!$_ink(image, y, x)) continue;
        for (int near = 0; near < 9; near++) around += $_ink(image, y + near / 3 - 1, x + near % 3 - 1);
        mass += around > 2;
    }
    return mass;
}

/* The lines to drop at one end, or -1 if there is no ink. */
static inline long $_margin(const $_image *image, int is_column, int from_end) {
    long n_lines = is_column ? image->width : image->height, total = 0, sum = 0, start = 0, lone = 0;
    for (long line = 0; line < n_lines; line++) total += $_profile(image, is_column, line);
    for (long line = 0; line < n_lines; line++) {
        long mass = $_profile(image, is_column, from_end ? n_lines - 1 - line : line);
        sum += mass;
        if (@_SPECK_SHARE * sum >= total) break;
        if (line == start) lone = mass == 1;
        if (mass == 0) start = line + 1, lone = 0;
    }
    return total ? start + lone : -1;
}

static inline long $_overlap(long cell, long n_pixels, long pixel, long n_cells) {
    long from = cell * n_pixels > pixel * n_cells ? cell * n_pixels : pixel * n_cells;
    long to = (cell + 1) * n_pixels < (pixel + 1) * n_cells ? (cell + 1) * n_pixels : (pixel + 1) * n_cells;
    return to > from ? to - from : 0;
}

/* From grey levels, row by row and at most 4096 a side, to the model's features. */
static inline void $_crop(const uint8_t *pixels, int height, int width, @_REAL *x) {
    $_image image = {pixels, height, width, 0, height, 0, @_LIGHT_INK};
    uint32_t size = (uint32_t)height * (uint32_t)width, total = 0, high = 0, low = 0;
    long edge = 0, corners = 0;
    for (int i = 0; i < @_N_FEATURES; i++) x[i] = 0;
    if (height < 1 || width < 1) return;
    for (uint32_t i = 0; i < size; i++) total += pixels[i];
    image.threshold = total / size;
    for (int pass = 0; pass < @_THRESHOLD_ROUNDS; pass++) {
        uint32_t sum = 0, count = 0;
        for (uint32_t i = 0; i < size; i++)
            if (pixels[i] > image.threshold) sum += pixels[i], count++;
        if (count == 0) return;
        high = sum / count, low = (total - sum) / (size - count);
        image.threshold = (high + low) / 2;
    }
    if (high - low < @_LEAST_CONTRAST) return;

    for (long i = 0; i < width; i++) edge += $_ink(&image, 0, i) + $_ink(&image, height - 1, i);
    for (long i = 0; i < height; i++) edge += $_ink(&image, i, 0) + $_ink(&image, i, width - 1);
    for (int i = 0; i < 4; i++) corners += $_ink(&image, i / 2 * (height - 1), i % 2 * (width - 1));
    if (@_MAY_TURN && corners >= 3 && 10 * edge >= 18L * (height + width)) image.light = !image.light;

    image.top = $_margin(&image, 0, 0);
    if (image.top < 0) return;
    image.bottom = height - $_margin(&image, 0, 1);
    long left = $_margin(&image, 1, 0), right = width - $_margin(&image, 1, 1), tall = image.bottom - image.top;
    long missing = tall * @_GRID_WIDTH / (@_GRID_HEIGHT * @_MOST_STRETCH) - (right - left) + 1;
    long margin = missing > 0 ? missing / 2 : 0, wide = right - left + 2 * margin;
    for (int cell = 0; cell < @_N_FEATURES; cell++) {
        long coverage = 0;
        for (long y = 0; y < tall; y++) {
            long down = $_overlap(cell / @_GRID_WIDTH, tall, y, @_GRID_HEIGHT);
            for (long i = 0; down && i < right - left; i++)
                if ($_ink(&image, image.top + y, left + i))
                    coverage += down * $_overlap(cell % @_GRID_WIDTH, wide, margin + i, @_GRID_WIDTH);
        }
        x[cell] = 2 * coverage >= tall * wide;
    }
}

/* The index of the class of one grey image. */
static inline int $_predict_image(const uint8_t *pixels, int height, int width) {
    @_REAL x[@_N_FEATURES];
    $_crop(pixels, height, width, x);
    return $_predict(x);
}
