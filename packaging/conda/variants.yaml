# The same compiler and glibc as scripts/package uses.
c_compiler: [gcc]
c_compiler_version: ["13"]
cxx_compiler: [gxx]
cxx_compiler_version: ["13"]
c_stdlib: [sysroot]
c_stdlib_version: ["2.28"]
