/* Injects a fault: call number FAIL_AT fails for lack of file descriptors or memory. */

#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>

static int is_due(void) {
    static int count;
    if (++count != atoi(getenv("FAIL_AT"))) return 0;
    fputs("a call failed\n", stderr);
    return 1;
}

#define FAILING(name, error, result)                                             \
    long name(long a, long b, long c, long d, long e) {                          \
        if (is_due()) return errno = error, result;                              \
        return ((__typeof__(name) *)dlsym(RTLD_NEXT, #name))(a, b, c, d, e);     \
    }

FAILING(open64, EMFILE, -1)
FAILING(opendir, ENFILE, 0)
FAILING(statx, ENOMEM, -1)

/* The dynamic loader makes its own system calls, so lower a real resource limit for it. */
void *dlopen(const char *file, int flags) {
    void *(*next)(const char *, int) = dlsym(RTLD_NEXT, "dlopen");
    int resource = is_due() ? RLIMIT_NOFILE : is_due() ? RLIMIT_AS : -1;
    struct rlimit usual;
    if (getrlimit(resource, &usual)) return next(file, flags);
    setrlimit(resource, &(struct rlimit){0, usual.rlim_max});
    void *handle = next(file, flags);
    setrlimit(resource, &usual);
    return handle;
}
