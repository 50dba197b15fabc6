if(TARGET Offload::offload)
  return()
endif()

get_filename_component(_offload_here "${CMAKE_CURRENT_LIST_DIR}" REALPATH)
get_filename_component(_offload_prefix "${_offload_here}/../../.." ABSOLUTE)

# Both <offload/OffloadAPI.h> and <OffloadAPI.h> are in use.
add_library(Offload::offload SHARED IMPORTED)
set_target_properties(Offload::offload PROPERTIES
  IMPORTED_LOCATION "${_offload_prefix}/lib/liboffload.so.0"
  IMPORTED_SONAME "liboffload.so.0"
  INTERFACE_INCLUDE_DIRECTORIES "${_offload_prefix}/include;${_offload_prefix}/include/offload")

unset(_offload_here)
unset(_offload_prefix)
