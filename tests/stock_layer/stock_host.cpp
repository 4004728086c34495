// Runs one work-group of a translated module as a user's own Vulkan program would: it knows only
// the reflection file, and prints what the stock validation layer sends to its callback.
//
//   stock_host [--end-messages] MODULE REFLECTION KERNEL X Y Z [ARGUMENT]...
//
// An argument is a file with a value's bytes or a buffer's contents, or the size of local memory.
// The option writes a NUL after each message.
// The layer's warnings and errors go to standard error, and an error makes the exit status 1.
// Vulkan objects are left for the end of the process to release.

#include <vulkan/vulkan.h>

#include <array>
#include <cstring>
#include <fstream>
#include <iostream>
#include <iterator>
#include <map>
#include <nlohmann/json.hpp>
#include <span>
#include <string>
#include <vector>

namespace {

using nlohmann::json;

bool ends_messages = false;

void Check(VkResult result, const std::string& call) {
  if (result < 0) throw std::runtime_error(call + " gave " + std::to_string(result));
}
#define CHECK(call) Check(call, #call)

std::string ReadBytes(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) throw std::runtime_error("cannot read " + path);
  return {std::istreambuf_iterator<char>(file), {}};
}

/// A message without the framing that each version of the layer puts before it.
std::string_view Payload(std::string_view message, std::string_view id) {
  const std::string_view framing_end = id == "VVL-DEBUG-PRINTF"       ? "DebugPrintf:\n"
                                       : id == "WARNING-DEBUG-PRINTF" ? "vkQueueSubmit():  "
                                                                      : "MessageID = 0x92394c89 | ";
  const size_t position = message.find(framing_end);
  return position == message.npos ? message : message.substr(position + framing_end.size());
}

VKAPI_ATTR VkBool32 VKAPI_CALL OnMessage(VkDebugUtilsMessageSeverityFlagBitsEXT severity,
                                         VkDebugUtilsMessageTypeFlagsEXT /*types*/,
                                         const VkDebugUtilsMessengerCallbackDataEXT* data,
                                         void* failed) {
  const std::string_view id = data->pMessageIdName != nullptr ? data->pMessageIdName : "";
  if (severity != VK_DEBUG_UTILS_MESSAGE_SEVERITY_INFO_BIT_EXT) {
    std::cerr << id << ": " << data->pMessage << '\n';
    *static_cast<bool*>(failed) |= severity == VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT;
  } else if (id.ends_with("DEBUG-PRINTF")) {
    std::cout << Payload(data->pMessage, id);
    if (ends_messages) std::cout << '\0';
  }
  return VK_FALSE;
}

struct Buffer {
  VkBuffer handle = VK_NULL_HANDLE;
  char* bytes = nullptr;
  uint64_t address = 0;
};

class Host {
 public:
  Host(const json& reflection, const json& kernel, std::array<uint32_t, 3> size)
      : reflection_(reflection), kernel_(kernel), size_(size) {
    CreateInstance();
    CreateDevice();
  }

  /// Returns whether the layer found nothing wrong.
  bool Run(const std::string& module, std::span<const std::string> arguments) {
    SetArguments(arguments);
    SetLaunch();
    Dispatch(CreatePipeline(module));
    return !failed_;
  }

 private:
  void CreateInstance() {
    const VkDebugUtilsMessengerCreateInfoEXT messenger{
        .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
        .messageSeverity = VK_DEBUG_UTILS_MESSAGE_SEVERITY_INFO_BIT_EXT |
                           VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT |
                           VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
        .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT,
        .pfnUserCallback = OnMessage,
        .pUserData = &failed_};
    const VkValidationFeatureEnableEXT debug_printf = VK_VALIDATION_FEATURE_ENABLE_DEBUG_PRINTF_EXT;
    const VkValidationFeaturesEXT features{.sType = VK_STRUCTURE_TYPE_VALIDATION_FEATURES_EXT,
                                           .pNext = &messenger,
                                           .enabledValidationFeatureCount = 1,
                                           .pEnabledValidationFeatures = &debug_printf};
    // Vulkan 1.3 takes non-semantic instructions with no extension, which lavapipe 22.3 lacks.
    const VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                        .apiVersion = VK_API_VERSION_1_3};
    const char* layer = "VK_LAYER_KHRONOS_validation";
    const char* extension = VK_EXT_DEBUG_UTILS_EXTENSION_NAME;
    const VkInstanceCreateInfo info{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                    .pNext = &features,
                                    .pApplicationInfo = &application,
                                    .enabledLayerCount = 1,
                                    .ppEnabledLayerNames = &layer,
                                    .enabledExtensionCount = 1,
                                    .ppEnabledExtensionNames = &extension};
    CHECK(vkCreateInstance(&info, nullptr, &instance_));
    const auto create_messenger = reinterpret_cast<PFN_vkCreateDebugUtilsMessengerEXT>(
        vkGetInstanceProcAddr(instance_, "vkCreateDebugUtilsMessengerEXT"));
    VkDebugUtilsMessengerEXT handle = VK_NULL_HANDLE;
    CHECK(create_messenger(instance_, &messenger, nullptr, &handle));
  }

  /// Takes the first device and its first queue, with the features that the reflection lists.
  void CreateDevice() {
    uint32_t count = 1;
    CHECK(vkEnumeratePhysicalDevices(instance_, &count, &physical_device_));
    if (count == 0) throw std::runtime_error("there is no Vulkan device");

    VkPhysicalDeviceVulkan12Features v12{
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES,
        .scalarBlockLayout = VK_TRUE,
        .bufferDeviceAddress = VK_TRUE};
    VkPhysicalDeviceVulkan11Features v11{
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES, .pNext = &v12};
    VkPhysicalDeviceFeatures v10{};
#define FEATURE(owner, name) \
  {                          \
    #name, &(owner).name     \
  }
    const std::map<std::string, VkBool32*> switches{
        FEATURE(v10, shaderInt16),
        FEATURE(v10, shaderInt64),
        FEATURE(v10, shaderFloat64),
        FEATURE(v11, storageBuffer16BitAccess),
        FEATURE(v11, uniformAndStorageBuffer16BitAccess),
        FEATURE(v11, storagePushConstant16),
        FEATURE(v12, storageBuffer8BitAccess),
        FEATURE(v12, uniformAndStorageBuffer8BitAccess),
        FEATURE(v12, storagePushConstant8),
        FEATURE(v12, shaderInt8),
        FEATURE(v12, shaderFloat16),
        FEATURE(v12, shaderBufferInt64Atomics),
        FEATURE(v12, shaderSharedInt64Atomics),
        FEATURE(v12, shaderSubgroupExtendedTypes),
        FEATURE(v12, bufferDeviceAddress),
        FEATURE(v12, scalarBlockLayout),
        FEATURE(v12, vulkanMemoryModel),
        FEATURE(v12, vulkanMemoryModelDeviceScope)};
    for (const std::string feature : kernel_.at("features")) {
      if (!feature.starts_with("VK_SUBGROUP_FEATURE_")) *switches.at(feature) = VK_TRUE;
    }

    const float priority = 1;
    const VkDeviceQueueCreateInfo queue{.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                        .queueCount = 1,
                                        .pQueuePriorities = &priority};
    const VkDeviceCreateInfo info{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                  .pNext = &v11,
                                  .queueCreateInfoCount = 1,
                                  .pQueueCreateInfos = &queue,
                                  .pEnabledFeatures = &v10};
    CHECK(vkCreateDevice(physical_device_, &info, nullptr, &device_));
  }

  Buffer CreateBuffer(const std::string& contents) {
    Buffer buffer;
    const VkBufferCreateInfo info{
        .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
        .size = contents.size(),
        .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT};
    CHECK(vkCreateBuffer(device_, &info, nullptr, &buffer.handle));
    VkMemoryRequirements needs;
    vkGetBufferMemoryRequirements(device_, buffer.handle, &needs);
    VkPhysicalDeviceMemoryProperties memories;
    vkGetPhysicalDeviceMemoryProperties(physical_device_, &memories);
    uint32_t type = 0;  // Vulkan promises that there is such a type.
    while ((needs.memoryTypeBits >> type & 1) == 0 ||
           (memories.memoryTypes[type].propertyFlags & VK_MEMORY_PROPERTY_HOST_COHERENT_BIT) == 0) {
      ++type;
    }
    const VkMemoryAllocateFlagsInfo flags{.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO,
                                          .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
    const VkMemoryAllocateInfo allocation{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, &flags,
                                          needs.size, type};
    VkDeviceMemory memory = VK_NULL_HANDLE;
    CHECK(vkAllocateMemory(device_, &allocation, nullptr, &memory));
    CHECK(vkBindBufferMemory(device_, buffer.handle, memory, 0));
    CHECK(
        vkMapMemory(device_, memory, 0, VK_WHOLE_SIZE, 0, reinterpret_cast<void**>(&buffer.bytes)));
    contents.copy(buffer.bytes, contents.size());
    const VkBufferDeviceAddressInfo address{VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO, nullptr,
                                            buffer.handle};
    buffer.address = vkGetBufferDeviceAddress(device_, &address);
    return buffer;
  }

  void SetArguments(std::span<const std::string> arguments) {
    const json& parameters = kernel_.at("parameters");
    if (arguments.size() != parameters.size()) throw std::runtime_error("wrong argument count");
    argument_block_.resize(kernel_.at("argument_block_size"));
    for (size_t i = 0; i < arguments.size(); ++i) {
      const json& parameter = parameters[i];
      const std::string kind = parameter.at("kind");
      if (kind == "local") {
        constants_[parameter.at("spec_id")] = std::stoul(arguments[i]);
      } else if (kind == "value") {
        ReadBytes(arguments[i])
            .copy(&argument_block_[parameter.at("offset")], parameter.at("size"));
      } else if (const Buffer buffer = CreateBuffer(ReadBytes(arguments[i])); kind == "buffer") {
        std::memcpy(&argument_block_[parameter.at("offset")], &buffer.address, sizeof(uint64_t));
      } else if (kind == "storage_buffer" && parameter.at("set") == 0) {
        descriptors_[parameter.at("binding")] = {buffer.handle, 0, VK_WHOLE_SIZE};
      } else {
        throw std::runtime_error("only storage buffers in set 0 are supported");
      }
    }
  }

  uint64_t UploadProgramData() {
    constexpr uint64_t kAlignment = 4096;
    const size_t size = reflection_.at("program_data_size");
    const Buffer buffer = CreateBuffer(std::string(size + kAlignment, '\0'));
    const uint64_t base = (buffer.address + kAlignment - 1) / kAlignment * kAlignment;
    const json& variables = reflection_.at("program_variables");
    for (const json& variable : variables) {
      char* bytes = buffer.bytes + (base - buffer.address) + variable.at("offset").get<size_t>();
      const std::string hex = variable.at("initializer_hex");
      for (size_t i = 0; i < hex.size() / 2; ++i) {
        bytes[i] = static_cast<char>(std::stoi(hex.substr(2 * i, 2), nullptr, 16));
      }
      for (const json& relocation : variable.at("relocations")) {
        const json& target = variables.at(relocation.at("target").get<size_t>());
        const uint64_t address =
            base + target.at("offset").get<uint64_t>() + relocation.at("addend").get<int64_t>();
        std::memcpy(bytes + relocation.at("offset").get<size_t>(), &address, sizeof address);
      }
    }
    return base;
  }

  void SetLaunch() {
    push_constants_.resize(kernel_.at("push_constant_size"));
    if (const json& offset = kernel_.at("argument_block_offset"); !offset.is_null()) {
      push_constants_.replace(offset, argument_block_.size(), argument_block_);
    }
    for (const json& field : kernel_.at("launch_fields")) {
      const std::string kind = field.at("kind");
      uint64_t value = 0;  // The global offset and the group base.
      if (kind == "global_size") value = size_.at(field.at("dimension"));
      if (kind == "group_count") value = 1;
      if (kind == "work_dim") value = size_[2] > 1 ? 3 : size_[1] > 1 ? 2 : 1;
      if (kind == "program_data") value = UploadProgramData();
      if (kind == "argument_block") value = CreateBuffer(argument_block_).address;
      std::memcpy(&push_constants_[field.at("offset")], &value, field.at("size"));
    }
    for (const json& constant : kernel_.at("launch_constants")) {
      const std::string kind = constant.at("kind");
      if (kind == "group_items")
        constants_[constant.at("spec_id")] = size_[0] * size_[1] * size_[2];
      if (kind.ends_with("local_size"))
        constants_[constant.at("spec_id")] = size_.at(constant.at("dimension"));
    }
  }

  VkPipeline CreatePipeline(const std::string& code) {
    std::vector<VkDescriptorSetLayoutBinding> bindings;
    bindings.reserve(descriptors_.size());
    for (const auto& [binding, buffer] : descriptors_) {
      bindings.push_back(
          {binding, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1, VK_SHADER_STAGE_COMPUTE_BIT});
    }
    const VkDescriptorSetLayoutCreateInfo set{
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
        .bindingCount = static_cast<uint32_t>(bindings.size()),
        .pBindings = bindings.data()};
    CHECK(vkCreateDescriptorSetLayout(device_, &set, nullptr, &set_layout_));
    const VkPushConstantRange range{VK_SHADER_STAGE_COMPUTE_BIT, 0,
                                    static_cast<uint32_t>(push_constants_.size())};
    const VkPipelineLayoutCreateInfo layout{.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                            .setLayoutCount = descriptors_.empty() ? 0U : 1U,
                                            .pSetLayouts = &set_layout_,
                                            .pushConstantRangeCount = range.size > 0 ? 1U : 0U,
                                            .pPushConstantRanges = &range};
    CHECK(vkCreatePipelineLayout(device_, &layout, nullptr, &layout_));

    std::vector<VkSpecializationMapEntry> entries;
    std::vector<uint32_t> values;
    for (const auto& [id, value] : constants_) {
      entries.push_back({id, static_cast<uint32_t>(values.size() * sizeof value), sizeof value});
      values.push_back(value);
    }
    const VkSpecializationInfo specialization{static_cast<uint32_t>(entries.size()), entries.data(),
                                              std::span(values).size_bytes(), values.data()};
    const VkShaderModuleCreateInfo module{.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                          .codeSize = code.size(),
                                          .pCode = reinterpret_cast<const uint32_t*>(code.data())};
    const std::string name = kernel_.at("name");
    VkComputePipelineCreateInfo info{
        .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                  .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                  .pName = name.c_str(),
                  .pSpecializationInfo = &specialization},
        .layout = layout_};
    CHECK(vkCreateShaderModule(device_, &module, nullptr, &info.stage.module));
    VkPipeline pipeline = VK_NULL_HANDLE;
    CHECK(vkCreateComputePipelines(device_, VK_NULL_HANDLE, 1, &info, nullptr, &pipeline));
    return pipeline;
  }

  void BindDescriptors(VkCommandBuffer commands) {
    const VkDescriptorPoolSize size{VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
                                    static_cast<uint32_t>(descriptors_.size())};
    const VkDescriptorPoolCreateInfo pool{.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                          .maxSets = 1,
                                          .poolSizeCount = 1,
                                          .pPoolSizes = &size};
    VkDescriptorSetAllocateInfo allocation{.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                           .descriptorSetCount = 1,
                                           .pSetLayouts = &set_layout_};
    CHECK(vkCreateDescriptorPool(device_, &pool, nullptr, &allocation.descriptorPool));
    VkDescriptorSet set = VK_NULL_HANDLE;
    CHECK(vkAllocateDescriptorSets(device_, &allocation, &set));
    for (const auto& [binding, buffer] : descriptors_) {
      const VkWriteDescriptorSet write{.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                       .dstSet = set,
                                       .dstBinding = binding,
                                       .descriptorCount = 1,
                                       .descriptorType = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
                                       .pBufferInfo = &buffer};
      vkUpdateDescriptorSets(device_, 1, &write, 0, nullptr);
    }
    vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, layout_, 0, 1, &set, 0,
                            nullptr);
  }

  void Dispatch(VkPipeline pipeline) {
    const VkCommandPoolCreateInfo pool{.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO};
    VkCommandBufferAllocateInfo allocation{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                           .commandBufferCount = 1};
    CHECK(vkCreateCommandPool(device_, &pool, nullptr, &allocation.commandPool));
    VkCommandBuffer commands = VK_NULL_HANDLE;
    CHECK(vkAllocateCommandBuffers(device_, &allocation, &commands));
    const VkCommandBufferBeginInfo begin{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    CHECK(vkBeginCommandBuffer(commands, &begin));
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
    if (!descriptors_.empty()) BindDescriptors(commands);
    if (!push_constants_.empty()) {
      vkCmdPushConstants(commands, layout_, VK_SHADER_STAGE_COMPUTE_BIT, 0, push_constants_.size(),
                         push_constants_.data());
    }
    vkCmdDispatch(commands, 1, 1, 1);
    CHECK(vkEndCommandBuffer(commands));

    VkQueue queue = VK_NULL_HANDLE;
    vkGetDeviceQueue(device_, 0, 0, &queue);
    const VkSubmitInfo submit{.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                              .commandBufferCount = 1,
                              .pCommandBuffers = &commands};
    CHECK(vkQueueSubmit(queue, 1, &submit, VK_NULL_HANDLE));
    CHECK(vkQueueWaitIdle(queue));
  }

  const json& reflection_;
  const json& kernel_;
  std::array<uint32_t, 3> size_;
  bool failed_ = false;
  VkInstance instance_ = VK_NULL_HANDLE;
  VkPhysicalDevice physical_device_ = VK_NULL_HANDLE;
  VkDevice device_ = VK_NULL_HANDLE;
  VkDescriptorSetLayout set_layout_ = VK_NULL_HANDLE;
  VkPipelineLayout layout_ = VK_NULL_HANDLE;
  std::string argument_block_;
  std::string push_constants_;
  std::map<uint32_t, uint32_t> constants_;
  std::map<uint32_t, VkDescriptorBufferInfo> descriptors_;
};

bool Run(const std::vector<std::string>& words) {
  const json reflection = json::parse(ReadBytes(words.at(1)));
  std::array<uint32_t, 3> size{};
  for (size_t i = 0; i < size.size(); ++i) size[i] = std::stoul(words.at(3 + i));
  for (const json& kernel : reflection.at("kernels")) {
    if (kernel.at("name") != words[2]) continue;
    return Host(reflection, kernel, size).Run(ReadBytes(words[0]), std::span(words).subspan(6));
  }
  throw std::runtime_error("there is no kernel named " + words[2]);
}

}  // namespace

int main(int argc, char** argv) {
  bool succeeded = false;
  try {
    ends_messages = argc > 1 && argv[1] == std::string_view("--end-messages");
    succeeded = Run({argv + 1 + ends_messages, argv + argc});
  } catch (const std::exception& error) {
    std::cerr << "stock_host: " << error.what() << '\n';
  }
  std::cout.flush();
  // The layer's threads are still running, so its static objects must not be destroyed.
  std::_Exit(succeeded ? 0 : 1);
}
