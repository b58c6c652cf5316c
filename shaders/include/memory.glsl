// Elements as bits. Indices count elements and may be negative.

// DType, in its order.
const uint Bool = 0, UInt8 = 1, Int8 = 2, UInt16 = 3, Int16 = 4, UInt32 = 5, Int32 = 6, UInt64 = 7, Int64 = 8,
           Float16 = 9, BFloat16 = 10, Float32 = 11, Float64 = 12;

layout(buffer_reference, buffer_reference_align = 1) buffer Bits8
{
    uint8_t bits;
};
layout(buffer_reference, buffer_reference_align = 2) buffer Bits16
{
    uint16_t bits;
};
layout(buffer_reference, buffer_reference_align = 4) buffer Bits32
{
    uint bits;
};
layout(buffer_reference, buffer_reference_align = 8) buffer Bits64
{
    uvec2 bits;
};
layout(buffer_reference, buffer_reference_align = 16) buffer Bits128
{
    uvec4 bits;
};

int sizeOf(uint type)
{
    if (type <= Int8) return 1;
    if (type <= Int16 || type == Float16 || type == BFloat16) return 2;
    if (type <= Int32 || type == Float32) return 4;
    return 8;
}

Address advance(Address address, int index, int size)
{
#ifdef ADDRESS64
    // One instruction, where the sum of two words takes four.
    return unpackUint2x32(packUint2x32(address) + uint64_t(int64_t(index) * int64_t(size)));
#else
    int high, low;
    imulExtended(index, size, high, low);
    uint carry;
    const uint sum = uaddCarry(address.x, uint(low), carry);
    return Address(sum, address.y + uint(high) + carry);
#endif
}

uvec2 loadBits(uint type, Address address, int index)
{
    const int size = sizeOf(type);
    address = advance(address, index, size);
    if (size == 1) return uvec2(uint(Bits8(address).bits), 0);
    if (size == 2) return uvec2(uint(Bits16(address).bits), 0);
    if (size == 4) return uvec2(Bits32(address).bits, 0);
    return Bits64(address).bits;
}

void storeBits(uint type, Address address, int index, uvec2 bits)
{
    const int size = sizeOf(type);
    address = advance(address, index, size);
    if (size == 1) Bits8(address).bits = uint8_t(bits.x);
    else if (size == 2) Bits16(address).bits = uint16_t(bits.x);
    else if (size == 4) Bits32(address).bits = bits.x;
    else Bits64(address).bits = bits;
}

// Positions are stored as int64, and fit in 32 bits.
int loadPosition(Address address, int index)
{
    return int(loadBits(Int64, address, index).x);
}

void storePosition(Address address, int index, int position)
{
    storeBits(Int64, address, index, uvec2(position, position >> 31));
}
