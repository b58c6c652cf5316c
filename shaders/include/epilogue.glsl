// Where a kernel's results go: into memory, or in a build with EPILOGUE through a chain. Include it after the push
// constants.
#ifdef EPILOGUE
#include "chain.glsl"
#else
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
