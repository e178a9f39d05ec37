/* Loads each plugin in turn, calls it, and unloads it. The bindings stay loaded. */

#include <dlfcn.h>
#include <stdio.h>

int main(int count, char **plugins) {
    if (!dlopen("libbindings.so", RTLD_NOW)) return puts(dlerror()), 1;
    for (int index = 1; index < count; index++) {
        void *plugin = dlopen(plugins[index], RTLD_NOW);
        if (!plugin) return puts(dlerror()), 1;
        int (*call)(void) = dlsym(plugin, "call");
        printf("%d\n", call());
        dlclose(plugin);
        if (dlopen(plugins[index], RTLD_NOW | RTLD_NOLOAD)) return puts("it was not unloaded"), 1;
    }
}
