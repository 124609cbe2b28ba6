# The error bounds, and the integer path's proof, need IEEE arithmetic with subnormals. These options come after any
# that the user or a parent project gave, and so win.
set(exact -fno-fast-math -fno-unsafe-math-optimizations)
add_compile_options(
  "$<$<COMPILE_LANGUAGE:C,CXX,HIP>:-fno-fast-math>"
  "$<$<COMPILE_LANGUAGE:HIP>:-fno-gpu-flush-denormals-to-zero>"
  "$<$<COMPILE_LANGUAGE:CUDA>:--ftz=false;--prec-div=true;--prec-sqrt=true;-Xcompiler=-fno-fast-math>")
# At the link, fast math adds code that makes the whole process flush subnormals. Only a later -O cancels -Ofast.
add_link_options("$<$<LINK_LANGUAGE:C,CXX,CUDA,HIP>:${exact};-O2>")
