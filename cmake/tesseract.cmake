# Tesseract is optional, and is loaded at run time: see apps/tesseract.hpp. Sets `tesseract_library` if it is there.

option(SLANT_TESSERACT "Read the text in pictures, if Tesseract is installed" ON)
find_path(SLANT_TESSERACT_INCLUDE_DIR tesseract/capi.h)
find_library(SLANT_TESSERACT_LIBRARY tesseract)
if(SLANT_TESSERACT AND EXISTS "${SLANT_TESSERACT_INCLUDE_DIR}" AND EXISTS "${SLANT_TESSERACT_LIBRARY}")
  # By its versioned name, which outlives an upgrade and needs no development package.
  file(GLOB tesseract_library ${SLANT_TESSERACT_LIBRARY}.[0-9])
  list(APPEND tesseract_library ${SLANT_TESSERACT_LIBRARY})
  list(GET tesseract_library 0 tesseract_library)
endif()
