/* The C equivalent of src/bin/calls.rs. */

#include <curand.h>
#include <stdlib.h>

int main(int argc, char **argv) {
    int version = 0;
    for (long count = atol(argv[1]); count > 0; count--) curandGetVersion(&version);
    return version == 0;
}
