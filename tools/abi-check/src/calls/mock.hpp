// Support code for the mock libraries. Each mock function prints its symbol, arguments and result.

extern "C" {
int dprintf(int, const char *, ...);
char *getenv(const char *) noexcept;
}

namespace {
struct Call {
    char line[8192];
    char *end = line;
    // Unless this is set, every result is a byte pattern, which shows whether it is passed on.
    bool succeeds = getenv("MOCK_SUCCEEDS");

    Call(const char *symbol) { put("took "), put(symbol); }
    ~Call() { *end = 0, dprintf(1, "%s\n", line); }

    void put(const char *text) { while (*text) *end++ = *text++; }

    void take(const void *value, size_t size) {
        put(" ");
        for (size_t at = 0; at < size; at++) {
            unsigned char byte = ((const unsigned char *)value)[at];
            *end++ = "0123456789abcdef"[byte >> 4], *end++ = "0123456789abcdef"[byte & 15];
        }
    }

    // Fills a struct with pseudo-random bytes, so that its fields can be told apart.
    void fill(void *out, size_t size) {
        uint32_t state = 1;
        for (size_t at = 0; at < size; at++) ((char *)out)[at] = (state = state * 69069 + 1) >> 24;
        put("\nwrote"), take(out, size);
    }

    template <class T> T give(T result) { return put("\nreturned"), take(&result, sizeof result), result; }

    template <class T> T give() {
        T result;
        for (size_t at = 0; at < sizeof result; at++) ((char *)&result)[at] = succeeds ? 0 : 0xC1 + at;
        return give(result);
    }
};

template <> void Call::give<void>() {}

// An argument for an inline function. Each of its bytes is 0xA0 plus its position.
struct Argument {
    int position;
    template <class T> operator T() {
        T value;
        __builtin_memset(&value, 0xA0 + position, sizeof value);
        return value;
    }
};
}
