// Where a kernel's results go: into memory, or in a build with EPILOGUE through a chain. Include it after the push
// constants.
#ifdef EPILOGUE
#include "chain.glsl"
#define UNROLL_WITHOUT_EPILOGUE [[dont_unroll]]
#else
#define UNROLL_WITHOUT_EPILOGUE [[unroll]]
#define Element int

Element elementAt(int position)
{
    return position;
}

void finish(Element element, Value value)
{
    store(resultType, result, element, value);
}
#endif
