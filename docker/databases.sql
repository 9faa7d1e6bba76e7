CREATE DATABASE message_exchange;
CREATE DATABASE contract_service;
CREATE DATABASE search_item_host;
