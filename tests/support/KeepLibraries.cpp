// For sanitized programs. What a Vulkan driver holds in its statics would look leaked once the driver is unloaded.

extern "C" int dlclose(void* /*library*/)
{
    return 0;
}
