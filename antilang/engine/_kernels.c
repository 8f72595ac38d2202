// The loops of a decoding step: a few rows times a weight matrix, a layer norm, and new tokens' attention.
//
// Each result is one chain of operations in a fixed order. So it depends neither on the other rows of the batch
// nor on the number of threads. kernels.py wraps this module, and the engine also runs without it.
#if !defined(__x86_64__) || !defined(__linux__) || defined(__clang__)
#error "The kernels need GCC on x86-64 Linux, where they share torch's OpenMP threads."
#endif

#include <Python.h>
#include <immintrin.h>
#include <math.h>
#include <stdbool.h>
#include <string.h>

// Only the marked functions use these instructions, and they run only on a processor that has them.
#define AVX2 __attribute__((target("avx2,fma,f16c")))
#define AVX512 __attribute__((target("avx2,fma,f16c,avx512f")))
// Such a function compiles anew for each caller, with its instructions and its constants.
#define INLINE static inline __attribute__((always_inline))

enum { NARROW_PANEL = 16, WIDE_PANEL = 32, WIDE_TILE_ROWS = 8, CHANNEL_GROUP = 8, MOST_POSITIONS = 16384 };
enum { CACHE_LINE = 64, JUST_AHEAD = 4096 };                            // In bytes.
typedef enum { FLOAT32 = 'f', FLOAT16 = 'e', BFLOAT16 = 'H' } Format;  // By their letters in Python's buffers.

// y = x @ (weight - centre).T + bias. The weights lie as (panel, input, output), in the order that they are read.
typedef struct {
    const float *x, *bias, *centre;
    const char *panels;
    float *y;
    long rows, inputs, outputs;
    Format format;
    int gelu, add;   // Whether GELU follows, and whether the result is added to what y holds.
    bool read_once;  // Whether to fetch the weights past the larger caches, which then keep everything else.
} Product;

INLINE long weight_bytes(Format format) { return format == FLOAT32 ? 4 : 2; }

INLINE void prefetch(const char *address, bool read_once) {
    read_once ? __builtin_prefetch(address, 0, 0) : __builtin_prefetch(address, 0, 2);
}

// e to the x, within a unit in the last place. Unlike expf, the compiler can run it on a whole vector.
INLINE AVX2 float exponential(float x) {
    x = x < -87 ? -87 : x > 88 ? 88 : x;  // Float32's range. A NaN passes through.
    // e^x = 2^n * e^r. Adding 1.5 * 2^23 rounds n into the low bits, and ln 2 is split in two to keep r exact.
    union { float number; unsigned bits; } power = {fmaf(x, 1.44269504f, 0x1.8p23f)};
    const float n = power.number - 0x1.8p23f, r = fmaf(n, 1.90465430e-9f, fmaf(n, -0.693147182f, x));
    const float tail = fmaf(fmaf(fmaf(fmaf(r, 1.f / 5040, 1.f / 720), r, 1.f / 120), r, 1.f / 24), r, 1.f / 6);
    const float series = fmaf(fmaf(fmaf(tail, r, 1.f / 2), r, 1), r, 1);
    power.bits = (power.bits + 127) << 23;
    return series * power.number;
}

// The tanh form of GELU, written with one exponential.
INLINE AVX2 float gelu(float x) { return x / (1 + exponential(-1.5957691216f * (x + 0.044715f * x * x * x))); }

// Finish some of one row's sums, and put them in y.
INLINE AVX2 void store(const Product *p, float *restrict sums, long row, long first, long width) {
    float *y = p->y + row * p->outputs + first;
    for (long j = 0; j < width; j++) sums[j] += p->bias[first + j];
    if (p->gelu)
        for (long j = 0; j < width; j++) sums[j] = gelu(sums[j]);
    for (long j = 0, add = p->add; j < width; j++) y[j] = add ? y[j] + sums[j] : sums[j];
}

// MOST_ROWS is how many rows of sums stay in registers. STREAMS is from how many places weights are fetched in turn.
// Both were tuned on AMD EPYC processors: one with AVX2 only, and one with AVX-512.
#define NAMED(name) name##_avx2
#define TARGET AVX2
#define OP(name) _mm256_##name
#define Vector __m256
#define HalfVector __m128i
#define LANES (NARROW_PANEL / 2)
#define MOST_ROWS 6
#define STREAMS 4
#include "_product.h"

#define NAMED(name) name##_avx512
#define TARGET AVX512
#define OP(name) _mm512_##name
#define Vector __m512
#define HalfVector __m256i
#define LANES (WIDE_PANEL / 2)
#define MOST_ROWS WIDE_TILE_ROWS
#define STREAMS 1
#include "_product.h"

static AVX2 void normalise_row(const float *x, const float *weight, const float *bias, float *y, long width,
                               double epsilon) {
    double sum = 0, squares = 0;
    for (long i = 0; i < width; i++) sum += x[i], squares += (double)x[i] * x[i];
    const double variance = fmax(0, (squares - sum * sum / width) / width);
    const float mean = sum / width, scale = 1 / sqrt(variance + epsilon);
    for (long i = 0; i < width; i++) y[i] = fmaf((x[i] - mean) * scale, weight[i], bias[i]);
}

// One head's attention for one token, over `count` cached positions.
static AVX2 void attend_head(const float *query, const float *keys, const float *values, float *restrict out,
                             long count, long channels, float scale) {
    float scores[count], highest = -INFINITY, total = 0;
    for (long i = 0; i < count; i++) {
        __m256 lanes = {0};
        for (long c = 0; c < channels; c += CHANNEL_GROUP) {
            __builtin_prefetch(values + i * channels + c, 0, 2);
            lanes = _mm256_fmadd_ps(_mm256_loadu_ps(query + c), _mm256_loadu_ps(keys + i * channels + c), lanes);
        }
        __m128 halves = _mm256_castps256_ps128(lanes) + _mm256_extractf128_ps(lanes, 1);
        scores[i] = ((halves[0] + halves[1]) + (halves[2] + halves[3])) * scale;
        highest = scores[i] > highest ? scores[i] : highest;
    }
    for (long i = 0; i < count; i++) scores[i] = exponential(scores[i] - highest);
    for (long i = 0; i < count; i++) total += scores[i];
    memset(out, 0, channels * sizeof *out);
    for (long i = 0; i < count; i++) {
        __m256 share = _mm256_set1_ps(scores[i] / total);
        for (long c = 0; c < channels; c += CHANNEL_GROUP) {
            __m256 value = _mm256_loadu_ps(values + i * channels + c);
            _mm256_storeu_ps(out + c, _mm256_fmadd_ps(share, value, _mm256_loadu_ps(out + c)));
        }
    }
}

// A new token: its row in the step, its sequence's caches, the first position that it sees, and its own.
typedef struct {
    Py_buffer keys, values;
    long row, first, position;
} Token;

static float *at(const Py_buffer *array, long i, long j) {
    return (float *)((char *)array->buf + i * array->strides[0] + j * array->strides[1]);
}

static void attend_tokens(const Py_buffer *query, const Py_buffer *key, const Py_buffer *value, const Py_buffer *out,
                          const Token *tokens, long count, float scale) {
    const long heads = query->shape[1], channels = query->shape[2], group = heads / key->shape[1];
    long positions = 0;
    for (const Token *t = tokens; t < tokens + count; t++) {
        positions += t->position + 1 - t->first;
        for (long head = 0; head < key->shape[1]; head++) {
            memmove(at(&t->keys, head, t->position), at(key, t->row, head), channels * sizeof(float));
            memmove(at(&t->values, head, t->position), at(value, t->row, head), channels * sizeof(float));
        }
    }
    // For a short text or two, waking a thread would take longer than the work.
#pragma omp parallel for schedule(static) if (positions > 128)
    for (long task = 0; task < heads * count; task++) {
        // By head first, so that each thread gets its share of a long text.
        const Token *t = tokens + task % count;
        const long head = task / count;
        attend_head(at(query, t->row, head), at(&t->keys, head / group, t->first),
                    at(&t->values, head / group, t->first), at(out, t->row, head), t->position + 1 - t->first,
                    channels, scale);
    }
}

// What follows takes the arguments from Python, and checks them.

static int take(PyObject *array, Py_buffer *view, int flags) {
    if (!array) return PyBuffer_Release(view), 1;  // Python's call to clean up, when a later argument is wrong.
    return PyObject_GetBuffer(array, view, PyBUF_FORMAT | flags) ? 0 : Py_CLEANUP_SUPPORTED;
}
static int strided(PyObject *array, void *view) { return take(array, view, PyBUF_STRIDES); }
static int readable(PyObject *array, void *view) { return take(array, view, PyBUF_C_CONTIGUOUS); }
static int writable(PyObject *array, void *view) { return take(array, view, PyBUF_C_CONTIGUOUS | PyBUF_WRITABLE); }

static bool is_float32(const Py_buffer *view, int axes) {
    return view->ndim == axes && !strcmp(view->format, "f") && view->strides[axes - 1] == sizeof(float);
}
static bool alike(const Py_buffer *a, const Py_buffer *b, int axes) {
    return is_float32(a, axes) && is_float32(b, axes) && !memcmp(a->shape, b->shape, axes * sizeof *a->shape);
}
static long widest_panel(void) { return __builtin_cpu_supports("avx512f") ? WIDE_PANEL : NARROW_PANEL; }

static PyObject *finish(Py_buffer *views, int count, bool valid) {
    while (count--) PyBuffer_Release(&views[count]);
    if (!valid && !PyErr_Occurred()) PyErr_SetString(PyExc_ValueError, "The arrays' types or shapes do not fit.");
    return valid ? Py_NewRef(Py_None) : NULL;
}

static PyObject *linear(PyObject *module, PyObject *arguments) {
    Py_buffer views[5], *x = views, *panels = x + 1, *bias = x + 2, *centre = x + 3, *y = x + 4;
    int with_gelu, add;
    if (!PyArg_ParseTuple(arguments, "O&O&O&O&O&pp", readable, x, readable, panels, readable, bias, readable, centre,
                          writable, y, &with_gelu, &add))
        return NULL;
    const long width = panels->ndim == 3 ? panels->shape[2] : 0;
    bool valid = is_float32(x, 2) && is_float32(y, 2) && is_float32(bias, 1) && is_float32(centre, 1) &&
                 (width == NARROW_PANEL || width == widest_panel()) && strlen(panels->format) == 1 &&
                 strchr("feH", *panels->format) && panels->shape[0] == (y->shape[1] + width - 1) / width &&
                 panels->shape[1] == x->shape[1] && y->shape[0] == x->shape[0] && bias->shape[0] == y->shape[1] &&
                 (centre->shape[0] == 0 || centre->shape[0] == x->shape[1]);
    if (valid) {
        Product product = {.x = x->buf, .bias = bias->buf, .centre = centre->len ? centre->buf : NULL,
                           .panels = panels->buf, .y = y->buf, .rows = x->shape[0], .inputs = x->shape[1],
                           .outputs = y->shape[1], .format = *panels->format, .gelu = with_gelu, .add = add};
        // That saves a tenth on an AMD EPYC with AVX-512, and is unmeasured on others.
        product.read_once = width == WIDE_PANEL && product.rows <= WIDE_TILE_ROWS && __builtin_cpu_is("amd");
        Py_BEGIN_ALLOW_THREADS
        (width == WIDE_PANEL ? multiply_avx512 : multiply_avx2)(&product);
        Py_END_ALLOW_THREADS
    }
    return finish(views, 5, valid);
}

static PyObject *normalise(PyObject *module, PyObject *arguments) {
    Py_buffer views[4], *x = views, *y = x + 1, *weight = x + 2, *bias = x + 3;
    double epsilon;
    if (!PyArg_ParseTuple(arguments, "O&O&O&O&d", readable, x, writable, y, readable, weight, readable, bias, &epsilon))
        return NULL;
    bool valid = alike(x, y, 2) && alike(weight, bias, 1) && weight->shape[0] == x->shape[1];
    for (long row = 0; valid && row < x->shape[0]; row++)
        normalise_row(at(x, row, 0), weight->buf, bias->buf, at(y, row, 0), x->shape[1], epsilon);
    return finish(views, 4, valid);
}

static bool take_token(PyObject *fields, Token *t, const Py_buffer *key) {
    return PyTuple_Check(fields) &&
           PyArg_ParseTuple(fields, "lO&O&ll", &t->row, writable, &t->keys, writable, &t->values, &t->first,
                            &t->position) &&
           alike(&t->keys, &t->values, 3) && t->keys.shape[0] == key->shape[1] && t->keys.shape[2] == key->shape[2] &&
           0 <= t->row && t->row < key->shape[0] && 0 <= t->first && t->first <= t->position &&
           t->position < t->keys.shape[1] && t->position - t->first < MOST_POSITIONS;
}

static PyObject *attend(PyObject *module, PyObject *arguments) {
    Py_buffer views[4], *query = views, *key = query + 1, *value = query + 2, *out = query + 3;
    PyObject *listed;
    float scale;
    if (!PyArg_ParseTuple(arguments, "O&O&O&O&O!f", strided, query, strided, key, strided, value, writable, out,
                          &PyTuple_Type, &listed, &scale))
        return NULL;
    const long count = PyTuple_Size(listed);
    Token *tokens = PyMem_Calloc(count, sizeof *tokens);
    bool valid = (tokens || PyErr_NoMemory()) && alike(query, out, 3) && alike(key, value, 3) && key->shape[1] > 0 &&
                 query->shape[0] == key->shape[0] && query->shape[1] % key->shape[1] == 0 &&
                 query->shape[2] == key->shape[2] && query->shape[2] % CHANNEL_GROUP == 0;
    for (long i = 0; valid && i < count; i++) valid = take_token(PyTuple_GetItem(listed, i), tokens + i, key);
    if (valid) {
        Py_BEGIN_ALLOW_THREADS
        attend_tokens(query, key, value, out, tokens, count, scale);
        Py_END_ALLOW_THREADS
    }
    for (long i = 0; tokens && i < count; i++) PyBuffer_Release(&tokens[i].keys), PyBuffer_Release(&tokens[i].values);
    PyMem_Free(tokens);
    return finish(views, 4, valid);
}

static PyMethodDef functions[] = {
    {"linear", linear, METH_VARARGS}, {"normalise", normalise, METH_VARARGS}, {"attend", attend, METH_VARARGS}, {NULL}};
static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "_kernels", .m_methods = functions};

PyMODINIT_FUNC PyInit__kernels(void) {
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma") || !__builtin_cpu_supports("f16c"))
        return PyErr_Format(PyExc_ImportError, "This processor lacks AVX2, FMA or F16C.");
    PyObject *module = PyModule_Create(&definition);
    if (module && (PyModule_AddIntConstant(module, "PANEL", widest_panel()) ||
                   PyModule_AddIntMacro(module, CHANNEL_GROUP) || PyModule_AddIntMacro(module, MOST_POSITIONS)))
        Py_CLEAR(module);
    return module;
}
