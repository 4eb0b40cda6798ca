// grantscope-jsonnet FILE [NAME VALUE]...: evaluates standard input, calling it FILE, with those variables.
#include "engine/policy/jsonnet/lockdown.h"

#include <cstdio>
#include <cstring>
#include <iostream>
#include <iterator>
#include <new>
#include <string>
#include <unistd.h>

extern "C" {
#include <libjsonnet.h>
}

namespace {

using namespace grantscope::jsonnet;

constexpr std::string_view noImports = "imports are not allowed; the file must stand alone";

char* importRefusal(void* vm) {
    char* text = jsonnet_realloc(static_cast<JsonnetVm*>(vm), nullptr, noImports.size() + 1);
    text[noImports.copy(text, noImports.size())] = '\0';
    return text;
}

// The kernel would refuse the file in any case; these give the better message. The second is for 0.19 on.
[[maybe_unused]] char* refuseImport(void* vm, const char* /*base*/, const char* /*name*/, char** /*found*/,
                                    int* success) {
    *success = 0;
    return importRefusal(vm);
}

[[maybe_unused]] int refuseImport(void* vm, const char* /*base*/, const char* /*name*/, char** /*found*/,
                                  char** text, std::size_t* size) {
    *text = importRefusal(vm);
    *size = noImports.size();
    return 1;
}

} // namespace

int main(int argc, char** argv) {
    const std::string source(std::istreambuf_iterator<char>(std::cin), {});
    if (argc < 2 || !lockDown()) {
        std::fputs(argc < 2 ? "only Grantscope starts this program\n" : std::strerror(errno), stderr);
        return NotLockedDown;
    }
    std::set_new_handler([] { ::_exit(OutOfMemory); });

    JsonnetVm* vm = jsonnet_make();
    jsonnet_import_callback(vm, refuseImport, vm);
    jsonnet_max_trace(vm, 4);
    for (int name = 2; name + 1 < argc; name += 2)
        jsonnet_ext_var(vm, argv[name], argv[name + 1]);
    int failed = 0;
    const char* result = jsonnet_evaluate_snippet(vm, argv[1], source.c_str(), &failed);
    std::fputs(result, stdout);
    std::fflush(stdout);
    ::_exit(failed != 0 ? Failed : Evaluated);
}
