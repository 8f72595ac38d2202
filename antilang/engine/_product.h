// The matrix product, for one width of vector. _kernels.c includes this once for AVX2 and once for AVX-512.
//
// Each output is summed in a lane of its own, input by input. So both widths give the same bits.
#define PANEL (2 * LANES)

INLINE TARGET Vector NAMED(load_weights)(const char *panel, long index, Format format) {
    if (format == FLOAT32) return OP(loadu_ps)((const float *)panel + index);
    HalfVector narrow;
    memcpy(&narrow, panel + 2 * index, sizeof narrow);
    return format == FLOAT16 ? OP(cvtph_ps)(narrow) : (Vector)OP(slli_epi32)(OP(cvtepu16_epi32)(narrow), 16);
}

// Multiply some rows by one panel. Meanwhile fetch `stride` bytes from `ahead` for each input.
INLINE TARGET void NAMED(sum_tile)(const Product *p, const float *x, const char *panel, const char *ahead, long stride,
                                   float tile[][PANEL], int rows, Format format, bool centred) {
    Vector left[MOST_ROWS] = {0}, right[MOST_ROWS] = {0};
    const long inputs = p->inputs;
    const float *centre = p->centre;
    const bool read_once = p->read_once;
    for (long i = 0; i < inputs; i++) {
        const char *next = ahead + (i % STREAMS * (inputs / STREAMS) + i / STREAMS) * stride;
        prefetch(next, read_once);
        if (PANEL * weight_bytes(format) > CACHE_LINE) prefetch(next + stride / 2, read_once);
        Vector a = NAMED(load_weights)(panel, i * PANEL, format);
        Vector b = NAMED(load_weights)(panel, i * PANEL + LANES, format);
        if (centred) a -= centre[i], b -= centre[i];
        for (int row = 0; row < rows; row++) {
            Vector input = OP(set1_ps)(x[row * inputs + i]);
            left[row] = OP(fmadd_ps)(input, a, left[row]);
            right[row] = OP(fmadd_ps)(input, b, right[row]);
        }
    }
    for (int row = 0; row < rows; row++) {
        OP(storeu_ps)(tile[row], left[row]);
        OP(storeu_ps)(tile[row] + LANES, right[row]);
    }
}

INLINE TARGET void NAMED(multiply_panel)(const Product *p, long number, Format format, bool centred) {
    const long bytes_per_input = PANEL * weight_bytes(format), bytes = p->inputs * bytes_per_input;
    const long tiles = (p->rows + MOST_ROWS - 1) / MOST_ROWS, first = number * PANEL;
    const long width = p->outputs - first < PANEL ? p->outputs - first : PANEL;
    const char *panel = p->panels + number * bytes;
    for (long t = 0; t < tiles; t++) {
        const long start = t * p->rows / tiles, rows = (t + 1) * p->rows / tiles - start;
        // Several tiles read this panel from the cache, and each fetches its share of the next one.
        const char *ahead = panel + (p->read_once ? JUST_AHEAD : bytes + t * bytes / tiles);
        const long stride = (bytes_per_input + tiles - 1) / tiles;
        const float *x = p->x + start * p->inputs;
        float tile[MOST_ROWS][PANEL];
#define ROWS(n) if (n <= MOST_ROWS && rows == n) NAMED(sum_tile)(p, x, panel, ahead, stride, tile, n, format, centred);
        ROWS(1) ROWS(2) ROWS(3) ROWS(4) ROWS(5) ROWS(6) ROWS(7) ROWS(8)
        for (long row = 0; row < rows; row++) store(p, tile[row], start + row, first, width);
    }
}

static TARGET void NAMED(multiply)(const Product *p) {
    // Shares are not fixed beforehand, since the other threads may still have to wake.
#pragma omp parallel for schedule(guided)
    for (long number = 0; number < (p->outputs + PANEL - 1) / PANEL; number++) {
#define FORMAT(f, centred) if (p->format == f && !!p->centre == centred) NAMED(multiply_panel)(p, number, f, centred);
        FORMAT(FLOAT32, false) FORMAT(FLOAT16, false) FORMAT(BFLOAT16, false)
        FORMAT(FLOAT32, true) FORMAT(FLOAT16, true) FORMAT(BFLOAT16, true)
    }
}

#undef NAMED
#undef TARGET
#undef OP
#undef Vector
#undef HalfVector
#undef LANES
#undef MOST_ROWS
#undef STREAMS
