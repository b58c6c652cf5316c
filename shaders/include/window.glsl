// The geometry of pooling: three spatial axes, after two that locate a plane.

ivec3 spatial(uint row, uint column)
{
    return ivec3(axes[row][column], axes[row + 1][column], axes[row + 2][column]);
}

// The large side is Pool's input, and the small side its result. Strides are those of the side that is read.
#define largeSize spatial(2, 0)
#define smallSize spatial(2, 1)
#define readStrides spatial(2, 2)
#define positionStrides spatial(2, 3)
#define windowSize spatial(5, 0)
#define windowStrides spatial(5, 1)
#define windowDilations spatial(5, 2)
#define windowPadding spatial(5, 3)

// Splits a row-major index into a place and, left in `index`, the number of its plane.
ivec3 takePlace(inout uint index, ivec3 size)
{
    ivec3 place;
    [[unroll]] for (int axis = 2; axis >= 0; --axis) {
        place[axis] = int(index % uint(size[axis]));
        index /= uint(size[axis]);
    }
    return place;
}

// Rounds up; a negative dividend counts as 0.
ivec3 stepsToCover(ivec3 span, ivec3 stride)
{
    return ivec3((uvec3(max(span, 0)) + uvec3(stride) - 1) / uvec3(stride));
}

int offsetOf(ivec3 place, ivec3 strides)
{
    return place.x * strides.x + place.y * strides.y + place.z * strides.z;
}

int positionOf(ivec3 place)
{
    return (place.x * largeSize.y + place.y) * largeSize.z + place.z;
}
