# The tables of Apple's public API become string literals in generated/system/api_tables.h.
function(catscan_embed_api_tables)
    set(folder ${PROJECT_SOURCE_DIR}/src/system/api)
    foreach(table classes selectors)
        set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${folder}/${table}.txt)
        file(READ ${folder}/${table}.txt ${table})
    endforeach()
    configure_file(${folder}/api_tables.h.in ${PROJECT_BINARY_DIR}/generated/system/api_tables.h @ONLY)
endfunction()

catscan_embed_api_tables()
