// Shows a kernel's printf through the stock validation layer, with no library but Vulkan's.
//
//     clprintf2vk shaders/examples/hello.cl --reflect hello.h
//     cc -I. tools/examples/stock_layer.c -lvulkan -o hello && ./hello

#define _POSIX_C_SOURCE 200809L

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include <vulkan/vulkan.h>

// After vulkan.h, so that it uses Vulkan's types.
#include "hello.h"

enum { kGroups = 4, kGroupItems = 64, kItems = kGroups * kGroupItems };

static void Check(int succeeded, const char* what) {
  if (succeeded) return;
  fprintf(stderr, "failed: %s\n", what);
  exit(1);
}
#define CHECK(call) Check((call) >= VK_SUCCESS, #call)

// Layers before 1.3.283 take their buffer's size from a file alone, and newer ones read it too.
static void WriteLayerSettings(char* path) {
  FILE* file = fdopen(mkstemp(path), "w");
  Check(file != NULL, "making the layer's settings file");
  fprintf(file,
          "khronos_validation.printf_buffer_size = %d\n"
          "khronos_validation.printf_to_stdout = true\n"
          "khronos_validation.report_flags = error\n",
          1024 * kItems);
  fclose(file);
  setenv("VK_LAYER_SETTINGS_PATH", path, 1);
}

static VkInstance CreateInstance(void) {
  const VkValidationFeatureEnableEXT debug_printf = VK_VALIDATION_FEATURE_ENABLE_DEBUG_PRINTF_EXT;
  const VkValidationFeaturesEXT features = {.sType = VK_STRUCTURE_TYPE_VALIDATION_FEATURES_EXT,
                                            .enabledValidationFeatureCount = 1,
                                            .pEnabledValidationFeatures = &debug_printf};
  const VkApplicationInfo application = {.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                         .apiVersion = VK_API_VERSION_1_3};
  const char* const layer = "VK_LAYER_KHRONOS_validation";
  const char* const extension = VK_EXT_VALIDATION_FEATURES_EXTENSION_NAME;
  const VkInstanceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                     .pNext = &features,
                                     .pApplicationInfo = &application,
                                     .enabledLayerCount = 1,
                                     .ppEnabledLayerNames = &layer,
                                     .enabledExtensionCount = 1,
                                     .ppEnabledExtensionNames = &extension};
  VkInstance instance;
  CHECK(vkCreateInstance(&info, NULL, &instance));
  return instance;
}

// With the first queue and all the device's features. hello_hello_features lists those it needs.
static VkDevice CreateDevice(VkPhysicalDevice physical) {
  VkPhysicalDeviceVulkan12Features v12 = {
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES};
  VkPhysicalDeviceVulkan11Features v11 = {
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES, .pNext = &v12};
  VkPhysicalDeviceFeatures2 features = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2,
                                        .pNext = &v11};
  vkGetPhysicalDeviceFeatures2(physical, &features);
  const float priority = 1;
  const VkDeviceQueueCreateInfo queue = {.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                         .queueCount = 1,
                                         .pQueuePriorities = &priority};
  const VkDeviceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                   .pNext = &features,
                                   .queueCreateInfoCount = 1,
                                   .pQueueCreateInfos = &queue};
  VkDevice device;
  CHECK(vkCreateDevice(physical, &info, NULL, &device));
  return device;
}

typedef struct Buffer {
  VkBuffer handle;
  VkDeviceMemory memory;
  void* mapped;
  VkDeviceAddress address;
} Buffer;

static Buffer CreateBuffer(VkPhysicalDevice physical, VkDevice device, VkDeviceSize size) {
  Buffer buffer;
  const VkBufferCreateInfo info = {
      .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
      .size = size,
      .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT};
  CHECK(vkCreateBuffer(device, &info, NULL, &buffer.handle));

  VkMemoryRequirements needs;
  vkGetBufferMemoryRequirements(device, buffer.handle, &needs);
  VkPhysicalDeviceMemoryProperties memories;
  vkGetPhysicalDeviceMemoryProperties(physical, &memories);
  uint32_t type = 0;  // Vulkan promises that there is such a type.
  while (!(needs.memoryTypeBits >> type & 1) ||
         !(memories.memoryTypes[type].propertyFlags & VK_MEMORY_PROPERTY_HOST_COHERENT_BIT)) {
    ++type;
  }
  const VkMemoryAllocateFlagsInfo flags = {.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO,
                                           .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
  const VkMemoryAllocateInfo allocation = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, &flags,
                                           needs.size, type};
  CHECK(vkAllocateMemory(device, &allocation, NULL, &buffer.memory));
  CHECK(vkBindBufferMemory(device, buffer.handle, buffer.memory, 0));
  CHECK(vkMapMemory(device, buffer.memory, 0, VK_WHOLE_SIZE, 0, &buffer.mapped));
  const VkBufferDeviceAddressInfo address = {VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO, NULL,
                                             buffer.handle};
  buffer.address = vkGetBufferDeviceAddress(device, &address);
  return buffer;
}

static VkPipeline CreatePipeline(VkDevice device, VkPipelineLayout layout,
                                 const hello_launch* launch) {
  const hello_hello_specialization data = hello_hello_specialize(launch);
  const VkSpecializationInfo specialization = {hello_hello_constants, hello_hello_entries,
                                               sizeof data, &data};
  const VkShaderModuleCreateInfo code = {.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                         .codeSize = sizeof hello_words,
                                         .pCode = hello_words};
  VkComputePipelineCreateInfo info = {
      .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
      .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                .pName = hello_hello_name,
                .pSpecializationInfo = &specialization},
      .layout = layout};
  CHECK(vkCreateShaderModule(device, &code, NULL, &info.stage.module));
  VkPipeline pipeline;
  CHECK(vkCreateComputePipelines(device, VK_NULL_HANDLE, 1, &info, NULL, &pipeline));
  vkDestroyShaderModule(device, info.stage.module, NULL);
  return pipeline;
}

static void Run(VkDevice device, const hello_launch* launch,
                const hello_hello_arguments* arguments) {
  const VkPushConstantRange range = {VK_SHADER_STAGE_COMPUTE_BIT, 0, hello_hello_bytes};
  const VkPipelineLayoutCreateInfo layout_info = {
      .sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
      .pushConstantRangeCount = 1,
      .pPushConstantRanges = &range};
  VkPipelineLayout layout;
  CHECK(vkCreatePipelineLayout(device, &layout_info, NULL, &layout));
  VkPipeline pipeline = CreatePipeline(device, layout, launch);

  const VkCommandPoolCreateInfo pool_info = {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO};
  VkCommandPool pool;
  CHECK(vkCreateCommandPool(device, &pool_info, NULL, &pool));
  const VkCommandBufferAllocateInfo allocation = {
      .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
      .commandPool = pool,
      .commandBufferCount = 1};
  VkCommandBuffer commands;
  CHECK(vkAllocateCommandBuffers(device, &allocation, &commands));
  const VkCommandBufferBeginInfo begin = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
  CHECK(vkBeginCommandBuffer(commands, &begin));
  vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
  uint8_t push[hello_hello_bytes];
  hello_hello_push(push, launch, arguments);
  vkCmdPushConstants(commands, layout, VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof push, push);
  vkCmdDispatch(commands, launch->group_count[0], launch->group_count[1], launch->group_count[2]);
  CHECK(vkEndCommandBuffer(commands));

  VkQueue queue;
  vkGetDeviceQueue(device, 0, 0, &queue);
  const VkSubmitInfo submit = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                               .commandBufferCount = 1,
                               .pCommandBuffers = &commands};
  CHECK(vkQueueSubmit(queue, 1, &submit, VK_NULL_HANDLE));
  // Some layers signal a fence before they have printed.
  CHECK(vkQueueWaitIdle(queue));

  vkDestroyCommandPool(device, pool, NULL);
  vkDestroyPipeline(device, pipeline, NULL);
  vkDestroyPipelineLayout(device, layout, NULL);
}

int main(void) {
  char settings[] = "/tmp/vk_layer_settings-XXXXXX";
  WriteLayerSettings(settings);
  VkInstance instance = CreateInstance();
  uint32_t count = 1;
  VkPhysicalDevice physical;
  CHECK(vkEnumeratePhysicalDevices(instance, &count, &physical));
  Check(count > 0, "finding a Vulkan device");
  VkDevice device = CreateDevice(physical);
  unlink(settings);

  const Buffer data = CreateBuffer(physical, device, kItems * sizeof(float));
  for (int i = 0; i < kItems; ++i) ((float*)data.mapped)[i] = (float)i / 4;
  const hello_launch launch = {
      .work_dim = 1, .local_size = {kGroupItems, 1, 1}, .group_count = {kGroups, 1, 1}};
  const hello_hello_arguments arguments = {.arg_base = 100, .arg_data = data.address};
  Run(device, &launch, &arguments);

  vkDestroyBuffer(device, data.handle, NULL);
  vkFreeMemory(device, data.memory, NULL);
  vkDestroyDevice(device, NULL);
  vkDestroyInstance(instance, NULL);
  return 0;
}
