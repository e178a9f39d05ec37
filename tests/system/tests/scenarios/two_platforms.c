/* A mock ICD loader with two platforms. It has an address for every name, as real ones may,
   and each function returns the number of its platform. */

#include <CL/cl.h>
#include <string.h>

struct _cl_platform_id {
    char names[80];
    cl_name_version revisions[2];
};

/* The first has a supported revision of the provisional extension, and the second an older one. */
static struct _cl_platform_id platforms[2] = {
    {"cl_khr_terminate_context cl_khr_command_buffer cl_khr_semaphore_not",
     {{CL_MAKE_VERSION(1, 0, 0), "cl_khr_terminate_context"},
      {CL_MAKE_VERSION(0, 9, 7), "cl_khr_command_buffer"}}},
    {"cl_khr_command_buffer cl_khr_semaphore cl_khr_terminate_context",
     {{CL_MAKE_VERSION(0, 9, 0), "cl_khr_command_buffer"},
      {CL_MAKE_VERSION(1, 0, 0), "cl_khr_semaphore"}}},
};

static cl_int first(void *object) { return 1; }
static cl_int second(void *object) { return 2; }

cl_int clGetPlatformIDs(cl_uint room, cl_platform_id *out, cl_uint *count) {
    out[0] = &platforms[0], out[1] = &platforms[1], *count = 2;
    return CL_SUCCESS;
}

cl_int clGetPlatformInfo(cl_platform_id it, cl_platform_info info, size_t room, void *out,
                         size_t *size) {
    int is_names = info == CL_PLATFORM_EXTENSIONS;
    *size = is_names ? sizeof it->names : sizeof it->revisions;
    if (out) memcpy(out, is_names ? (void *)it->names : it->revisions, room);
    return CL_SUCCESS;
}

void *clGetExtensionFunctionAddressForPlatform(cl_platform_id it, const char *name) {
    return it == platforms ? first : second;
}
