# Builds each program of this folder in the current one, with the given CC and CXX.
VPATH := $(dir $(lastword $(MAKEFILE_LIST)))
CFLAGS = -O2 -fPIC $(EXTRA)
CXXFLAGS = $(CFLAGS)

archive: call_step.o libstep.a
	$(CC) $(CFLAGS) $^ -o $@

shared: call_step.o libstep.so
	$(CC) $(CFLAGS) $^ -Wl,-rpath,'$$ORIGIN' -o $@

whole: call_step.o step.o
	$(CC) $(CFLAGS) $^ $(LDFLAGS) -o $@

# The program itself knows nothing of Offload, so dlclose could unload the runtime.
loader: load_step.c libstep.so
	cc $< -Wl,-rpath,'$$ORIGIN' -o $@

inline: inline_first.o inline_second.o
	$(CXX) $(CXXFLAGS) $^ $(LDFLAGS) -o $@

libstep.a: step.o
	$(AR) rcs $@ $^

libstep.so: step.o
	$(CC) -shared -Wl,-soname,$@ $^ -o $@
