/* Runs the checks of with_bindings.rs on the libraries that C gets from `dlopen(soname)`. */

#define _GNU_SOURCE
#include <dlfcn.h>
#include <link.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define CALL(name, ...) ((int (*)())dlsym(library, name))(__VA_ARGS__)

static int curand(void *library) {
    int (*create)(void **, int) = dlsym(library, "curandCreateGeneratorHost");
    int (*generate)(void *, unsigned *, size_t) = dlsym(library, "curandGenerate");
    const int philox = 161;
    void *generator;
    unsigned words[4];
    if (create(&generator, philox) || generate(generator, words, 4)) return -1;
    return words[0] == 0x6627e8d5 && words[3] == 0x9b00dbd8 ? 0 : -1;
}

static int cublas(void *library) {
    int (*get_property)(int, int *) = dlsym(library, "cublasGetProperty"), major;
    return get_property(0, &major) ? -1 : major;
}

static int cudart(void *library) {
    int (*get_version)(int *) = dlsym(library, "cudaRuntimeGetVersion"), version;
    return get_version(&version) ? 0 : version / 1000;
}

static int nccl(void *library) { return -!!CALL("ncclGetVersion", &(int){0}); }
static int cufft(void *library) { return -!!CALL("cufftGetVersion", &(int){0}); }
static int cusolver(void *library) { return -!!CALL("cusolverGetVersion", &(int){0}); }
static int cusparse(void *library) { return -!!CALL("cusparseGetProperty", 0, &(int){0}); }
static int nvjitlink(void *library) { return -!!CALL("nvJitLinkVersion", &(int){0}, &(int){0}); }

/* Whether this is a cuDNN library from another directory than the first cuDNN library seen. */
static int is_of_second_install(struct dl_phdr_info *object, size_t size, void *first) {
    const char *path = object->dlpi_name, *name = strrchr(path, '/');
    struct stat dir, *first_dir = first;
    if (!name || strncmp(name, "/libcudnn", 9) || stat(strndup(path, name - path), &dir)) return 0;
    if (!first_dir->st_ino) *first_dir = dir;
    return first_dir->st_ino != dir.st_ino;
}

/* Fails if cuDNN has loaded libraries from two different installs. */
static int cudnn(void *library) {
    int major = CALL("cudnnGetCudartVersion") / 1000;
    return major < 11 || dl_iterate_phdr(is_of_second_install, &(struct stat){0}) ? -1 : major;
}

static int cudnn_descriptor(void *library) {
    return CALL("cudnnCreateConvolutionDescriptor", &(void *){0}) ? -1 : cudnn(library);
}

static int cudnn_engines(void *library) {
    enum { TENSOR = 17, DATA_TYPE = 1, INT64 = 3, ALIGNMENT = 900, ELEMENT, SHAPE, STRIDES, ID = 906 };
    long numbers[] = {16, 16, 16, 16};
    void *tensor;
    return -(CALL("cudnnBackendCreateDescriptor", TENSOR, &tensor)
        || CALL("cudnnBackendSetAttribute", tensor, ELEMENT, DATA_TYPE, 1L, &(int){0})
        || CALL("cudnnBackendSetAttribute", tensor, ALIGNMENT, INT64, 1L, numbers)
        || CALL("cudnnBackendSetAttribute", tensor, SHAPE, INT64, 4L, numbers)
        || CALL("cudnnBackendSetAttribute", tensor, STRIDES, INT64, 4L, numbers)
        || CALL("cudnnBackendSetAttribute", tensor, ID, INT64, 1L, numbers)
        || CALL("cudnnBackendFinalize", tensor));
}

static int nvrtc(void *library) {
    void *program;
    return -(CALL("nvrtcCreateProgram", &program, "__global__ void k() {}", NULL, 0, NULL, NULL)
        || CALL("nvrtcCompileProgram", program, 0, NULL));
}

static const struct {
    const char *name, *sonames[4];
    int (*ask)(void *);
} checks[] = {
    {"cublas", {"libcublas.so.13", "libcublas.so.12", "libcublas.so.11"}, cublas},
    {"cudart", {"libcudart.so.13", "libcudart.so.12", "libcudart.so.11.0"}, cudart},
    {"cudnn", {"libcudnn.so.9"}, cudnn},
    {"cudnn-descriptor", {"libcudnn.so.9"}, cudnn_descriptor},
    {"cudnn-engines", {"libcudnn.so.9"}, cudnn_engines},
    {"cufft", {"libcufft.so.12", "libcufft.so.11"}, cufft},
    {"curand", {"libcurand.so.10"}, curand},
    {"cusolver", {"libcusolver.so.12", "libcusolver.so.11"}, cusolver},
    {"cusparse", {"libcusparse.so.12", "libcusparse.so.11"}, cusparse},
    {"nccl", {"libnccl.so.2"}, nccl},
    {"nvjitlink", {"libnvJitLink.so.13", "libnvJitLink.so.12"}, nvjitlink},
    {"nvrtc", {"libnvrtc.so.13", "libnvrtc.so.12"}, nvrtc},
};

static void run(size_t index) {
    for (const char *const *soname = checks[index].sonames; *soname; soname++) {
        void *library = dlopen(*soname, RTLD_LAZY);
        int major = library ? checks[index].ask(library) : -1;
        if (major >= 0) return (void)dprintf(1, "%s %d\n", checks[index].name, major);
    }
}

int main(int count, char **arguments) {
    for (char **argument = arguments + 1; *argument; argument++) {
        if (**argument == '/') dlopen(*argument, RTLD_LAZY | RTLD_GLOBAL);
        for (size_t index = 0; index < sizeof checks / sizeof *checks; index++) {
            if (strcmp(*argument, checks[index].name)) continue;
            /* An incomplete cuDNN may abort the process, so check it in a child. */
            if (strncmp(*argument, "cudnn", 5)) run(index);
            else if (fork()) wait(NULL);
            else run(index), _exit(0);
        }
    }
}
