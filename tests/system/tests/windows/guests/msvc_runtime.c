/* Replaces the static code of Microsoft's C runtime. MinGW's import libraries provide the rest. */

int main(int count, char **arguments);
void exit(int status);
void _initterm(void *first, void *last);
/* The bounds of the list of C++ constructors. */
extern char __xc_a[], __xc_z[];
int _onexit(void (*handler)(void));

void mainCRTStartup(void) {
    _initterm(__xc_a, __xc_z);
    exit(main(0, 0));
}

int atexit(void (*handler)(void)) { return !_onexit(handler); }

int _fltused;
void *type_info_methods __asm__("??_7type_info@@6B@");
unsigned long long __security_cookie;

/* Nothing is unwound, and the stack cookies and guarded calls of NVIDIA's code go unchecked. */
int __CxxFrameHandler3(void) { return 1; }
int __GSHandlerCheck(void) { return 1; }
__asm__(".globl __chkstk, __security_check_cookie, __guard_dispatch_icall_fptr\n"
        "__chkstk: jmp ___chkstk_ms\n"
        "__security_check_cookie: ret\n"
        "dispatch: jmp *%rax\n"
        ".data\n"
        "__guard_dispatch_icall_fptr: .quad dispatch\n"
        ".text\n");
