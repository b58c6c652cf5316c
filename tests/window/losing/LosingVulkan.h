#pragma once

/// From now on every device acts as lost, or works again.
extern "C" void setVulkanDevicesLost(bool lost);
