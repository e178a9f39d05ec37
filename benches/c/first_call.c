/* The C equivalent of src/bin/first_call.rs. The argument is the library's path or soname. */

#include <dlfcn.h>
#include <stdio.h>

#include "now.h"

int main(int argc, char **argv) {
    int version = 0;
    long long start = now();
    int (*get_version)(int *) = dlsym(dlopen(argv[1], RTLD_LAZY), "curandGetVersion");
    get_version(&version);
    printf("%lld\n", now() - start);
    return version == 0;
}
