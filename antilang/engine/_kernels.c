// The two loops that a decoding step spends its time in: a few rows times a weight matrix, and one token's attention.
//
// Each result is one chain of float32 operations in a fixed order. So it depends neither on the other rows of the batch
// nor on the number of threads. kernels.py wraps this module, and the engine also runs without it.
#if !defined(__x86_64__) || !defined(__linux__) || defined(__clang__)
#error "The kernels need GCC on x86-64 Linux, where they share torch's OpenMP threads."
#endif

#include <Python.h>
#include <immintrin.h>
#include <math.h>
#include <stdbool.h>
#include <string.h>

// Only the marked functions use these instructions, and the module refuses to load on a processor that lacks them.
#define VECTORS __attribute__((target("avx2,fma,f16c")))
// Called with constants, such a function compiles to a loop of its own for each of them.
#define INLINE static inline __attribute__((always_inline)) VECTORS

enum { LANES = 8, PANEL = 16, MOST_ROWS = 6, MOST_POSITIONS = 16384 };  // 6 rows of sums fill the registers.
typedef enum { FLOAT32 = 'f', FLOAT16 = 'e', BFLOAT16 = 'H' } Format;   // By their letters in Python's buffers.

// y = x @ (weight - centre).T + bias. The weights lie as (panel, input, 16 outputs), in the order that they are read.
typedef struct {
    const float *x, *bias, *centre;
    const char *panels;
    float *y;
    long rows, inputs, outputs;
    Format format;
    int gelu;
} Product;

INLINE __m256 load_weights(const char *panel, long index, Format format) {
    if (format == FLOAT32) return _mm256_loadu_ps((const float *)panel + index);
    __m128i narrow = _mm_loadu_si128((const __m128i *)(panel + 2 * index));
    if (format == FLOAT16) return _mm256_cvtph_ps(narrow);
    return _mm256_castsi256_ps(_mm256_slli_epi32(_mm256_cvtepu16_epi32(narrow), 16));
}

// Multiply some rows by one panel. Meanwhile fetch `stride` bytes from `ahead` for each input, from four places in
// turn: memory delivers four streams faster than one.
INLINE void sum_tile(const Product *p, const float *x, const char *panel, const char *ahead, long stride,
                     float tile[][PANEL], int rows, Format format, bool centred) {
    __m256 left[MOST_ROWS] = {0}, right[MOST_ROWS] = {0};
    const long inputs = p->inputs;
    const float *centre = p->centre;
    for (long i = 0; i < inputs; i++) {
        __builtin_prefetch(ahead + ((i & 3) * (inputs >> 2) + (i >> 2)) * stride, 0, 2);
        __m256 a = load_weights(panel, i * PANEL, format), b = load_weights(panel, i * PANEL + LANES, format);
        if (centred) a -= centre[i], b -= centre[i];
        for (int row = 0; row < rows; row++) {
            __m256 input = _mm256_set1_ps(x[row * inputs + i]);
            left[row] = _mm256_fmadd_ps(input, a, left[row]);
            right[row] = _mm256_fmadd_ps(input, b, right[row]);
        }
    }
    for (int row = 0; row < rows; row++) {
        _mm256_storeu_ps(tile[row], left[row]);
        _mm256_storeu_ps(tile[row] + LANES, right[row]);
    }
}

// The tanh form of GELU, written with one exponential.
static float gelu(float x) { return x / (1 + expf(-1.5957691216f * (x + 0.044715f * x * x * x))); }

INLINE void multiply_panel(const Product *p, long number, Format format, bool centred) {
    const long bytes_per_input = PANEL * (format == FLOAT32 ? 4 : 2), bytes = p->inputs * bytes_per_input;
    const long tiles = (p->rows + MOST_ROWS - 1) / MOST_ROWS, first = number * PANEL;
    const long width = p->outputs - first < PANEL ? p->outputs - first : PANEL;
    const char *panel = p->panels + number * bytes;
    for (long t = 0; t < tiles; t++) {
        const long start = t * p->rows / tiles, rows = (t + 1) * p->rows / tiles - start;
        // The tiles read this panel from the cache, and each fetches its share of the next one.
        const char *ahead = panel + bytes + t * bytes / tiles;
        const long stride = (bytes_per_input + tiles - 1) / tiles;
        float tile[MOST_ROWS][PANEL];
#define CASE(n) case n: sum_tile(p, p->x + start * p->inputs, panel, ahead, stride, tile, n, format, centred); break;
        switch (rows) { CASE(1) CASE(2) CASE(3) CASE(4) CASE(5) CASE(6) }
        for (long row = 0; row < rows; row++)
            for (long j = 0; j < width; j++) {
                float sum = tile[row][j] + p->bias[first + j];
                p->y[(start + row) * p->outputs + first + j] = p->gelu ? gelu(sum) : sum;
            }
    }
}

static VECTORS void multiply(const Product *p) {
#pragma omp parallel for schedule(static)
    for (long number = 0; number < (p->outputs + PANEL - 1) / PANEL; number++) {
#define FORMAT(f) case f: p->centre ? multiply_panel(p, number, f, true) : multiply_panel(p, number, f, false); break;
        switch (p->format) { FORMAT(FLOAT32) FORMAT(FLOAT16) FORMAT(BFLOAT16) }
    }
}

// One head's attention for one token, over `count` cached positions.
static VECTORS void attend_head(const float *query, const float *keys, const float *values, float *restrict out,
                                long count, long channels, float scale) {
    float scores[count], highest = -INFINITY, total = 0;
    for (long i = 0; i < count; i++) {
        __m256 lanes = {0};
        for (long c = 0; c < channels; c += LANES)
            lanes = _mm256_fmadd_ps(_mm256_loadu_ps(query + c), _mm256_loadu_ps(keys + i * channels + c), lanes);
        __m128 halves = _mm256_castps256_ps128(lanes) + _mm256_extractf128_ps(lanes, 1);
        scores[i] = ((halves[0] + halves[1]) + (halves[2] + halves[3])) * scale;
        highest = scores[i] > highest ? scores[i] : highest;
    }
    for (long i = 0; i < count; i++) total += scores[i] = expf(scores[i] - highest);
    memset(out, 0, channels * sizeof *out);
    for (long i = 0; i < count; i++) {
        __m256 share = _mm256_set1_ps(scores[i] / total);
        for (long c = 0; c < channels; c += LANES) {
            __m256 value = _mm256_loadu_ps(values + i * channels + c);
            _mm256_storeu_ps(out + c, _mm256_fmadd_ps(share, value, _mm256_loadu_ps(out + c)));
        }
    }
}

// What follows takes the arguments from Python, and checks them.

static int take(PyObject *array, Py_buffer *view, int flags) {
    if (!array) return PyBuffer_Release(view), 1;  // Python's call to clean up, when a later argument is wrong.
    return PyObject_GetBuffer(array, view, PyBUF_C_CONTIGUOUS | PyBUF_FORMAT | flags) ? 0 : Py_CLEANUP_SUPPORTED;
}
static int readable(PyObject *array, void *view) { return take(array, view, 0); }
static int writable(PyObject *array, void *view) { return take(array, view, PyBUF_WRITABLE); }
static bool is_float32(const Py_buffer *view, int axes) { return view->ndim == axes && !strcmp(view->format, "f"); }

static PyObject *finish(Py_buffer *views, int count, bool valid) {
    while (count--) PyBuffer_Release(&views[count]);
    return valid ? Py_NewRef(Py_None) : PyErr_Format(PyExc_ValueError, "The arrays' types or shapes do not fit.");
}

static PyObject *linear(PyObject *module, PyObject *arguments) {
    Py_buffer views[5], *x = views, *panels = x + 1, *bias = x + 2, *centre = x + 3, *y = x + 4;
    int with_gelu;
    if (!PyArg_ParseTuple(arguments, "O&O&O&O&O&p", readable, x, readable, panels, readable, bias, readable, centre,
                          writable, y, &with_gelu))
        return NULL;
    bool valid = is_float32(x, 2) && is_float32(y, 2) && is_float32(bias, 1) && is_float32(centre, 1) &&
                 panels->ndim == 3 && strlen(panels->format) == 1 && strchr("feH", *panels->format) &&
                 panels->shape[0] == (y->shape[1] + PANEL - 1) / PANEL && panels->shape[1] == x->shape[1] &&
                 panels->shape[2] == PANEL && y->shape[0] == x->shape[0] && bias->shape[0] == y->shape[1] &&
                 (centre->shape[0] == 0 || centre->shape[0] == x->shape[1]);
    if (valid) {
        Product product = {.x = x->buf, .bias = bias->buf, .centre = centre->len ? centre->buf : NULL,
                           .panels = panels->buf, .y = y->buf, .rows = x->shape[0], .inputs = x->shape[1],
                           .outputs = y->shape[1], .format = *panels->format, .gelu = with_gelu};
        Py_BEGIN_ALLOW_THREADS
        multiply(&product);
        Py_END_ALLOW_THREADS
    }
    return finish(views, 5, valid);
}

static PyObject *attend(PyObject *module, PyObject *arguments) {
    Py_buffer views[4], *query = views, *keys = query + 1, *values = query + 2, *out = query + 3;
    long first, end;
    float scale;
    if (!PyArg_ParseTuple(arguments, "O&O&O&O&llf", readable, query, readable, keys, readable, values, writable, out,
                          &first, &end, &scale))
        return NULL;
    bool valid = is_float32(query, 2) && is_float32(out, 2) && is_float32(keys, 3) && is_float32(values, 3) &&
                 !memcmp(query->shape, out->shape, 2 * sizeof *out->shape) &&
                 !memcmp(keys->shape, values->shape, 3 * sizeof *keys->shape) && keys->shape[0] > 0 &&
                 query->shape[0] % keys->shape[0] == 0 && query->shape[1] == keys->shape[2] &&
                 query->shape[1] % LANES == 0 && 0 <= first && first < end && end <= keys->shape[1] &&
                 end - first <= MOST_POSITIONS;
    if (valid) {
        const long heads = query->shape[0], channels = query->shape[1], group = heads / keys->shape[0];
        Py_BEGIN_ALLOW_THREADS
#pragma omp parallel for schedule(static)
        for (long head = 0; head < heads; head++) {
            const long cached = (head / group * keys->shape[1] + first) * channels;
            attend_head((float *)query->buf + head * channels, (float *)keys->buf + cached,
                        (float *)values->buf + cached, (float *)out->buf + head * channels, end - first, channels,
                        scale);
        }
        Py_END_ALLOW_THREADS
    }
    return finish(views, 4, valid);
}

static PyMethodDef functions[] = {{"linear", linear, METH_VARARGS}, {"attend", attend, METH_VARARGS}, {NULL}};
static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "_kernels", .m_methods = functions};

PyMODINIT_FUNC PyInit__kernels(void) {
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma") || !__builtin_cpu_supports("f16c"))
        return PyErr_Format(PyExc_ImportError, "This processor lacks AVX2, FMA or F16C.");
    PyObject *module = PyModule_Create(&definition);
    if (module && (PyModule_AddIntMacro(module, PANEL) || PyModule_AddIntMacro(module, LANES) ||
                   PyModule_AddIntMacro(module, MOST_POSITIONS)))
        Py_CLEAR(module);
    return module;
}
