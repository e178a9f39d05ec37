/* Stands in front of the real driver as that of an older release, whose VERSION and list of symbols
 * the bundle gives. Each function that is tested takes at most ten integers or pointers. */

#include <dlfcn.h>
#include <string.h>

#define PARAMETERS long a, long b, long c, long d, long e, long f, long g, long h, long i, long j

/* A CUdevResource, which CUDA 12 neither writes nor reads after the count of multiprocessors. */
typedef struct { char old[100], newer[44]; } Resource;

static void spoil(long resource) {
    if (resource) memset(((Resource *)resource)->newer, 0x55, 44);
}

static int forward(const char *name, PARAMETERS) {
    static Resource last;
    int (*real)(PARAMETERS) = dlsym(dlopen("libcuda.so.1", RTLD_NOW), name);
    int is_split = !strcmp(name, "cuDevSmResourceSplitByCount");
    if (is_split) memcpy(last.old, (void *)c, 100), c = (long)&last;
    int status = real(a, b, c, d, e, f, g, h, i, j);
    if (status) return status;
    if (!strcmp(name, "cuDriverGetVersion")) *(int *)a = VERSION;
    if (strstr(name, "GetDevResource")) last = *(Resource *)b, spoil(b);
    if (is_split) spoil(a), spoil(d);
    return 0;
}

#define FORWARD(name) int name(PARAMETERS) { return forward(#name, a, b, c, d, e, f, g, h, i, j); }
